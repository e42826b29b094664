package everyday;

import java.io.*;
import java.util.*;

public class CsvReport {
    public static void main(String[] args) throws IOException {
        String csv = "city,month,rain\nOslo,1,49.5\nLima,1,0.8\n\nOslo,2,36\nPune,7,187.25\nLima,2,\n";
        Map<String, Double> rain = new LinkedHashMap<>();
        try (BufferedReader reader = new BufferedReader(new StringReader(csv))) {
            System.out.println(Arrays.asList(reader.readLine().split(",")));
            String line;
            while ((line = reader.readLine()) != null) {
                if (line.isBlank()) continue;
                String[] cells = line.split(",", -1);
                if (cells[2].isEmpty()) System.out.println("missing value: " + line);
                else rain.merge(cells[0], Double.parseDouble(cells[2]), Double::sum);
            }
        }
        StringWriter text = new StringWriter();
        try (PrintWriter out = new PrintWriter(text)) {
            rain.forEach((city, mm) -> out.println(city + "\t" + mm));
        }
        System.out.print(text);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            for (var entry : rain.entrySet()) {
                out.writeUTF(entry.getKey());
                out.writeFloat(entry.getValue().floatValue());
            }
        }
        System.out.println(bytes.size() + " bytes");
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
            while (true) System.out.println(in.readUTF() + " " + in.readFloat());
        } catch (EOFException end) {
            System.out.println("end of data");
        }
        try (Scanner scanner = new Scanner("3 apples 14 pears")) {
            while (scanner.hasNextInt()) System.out.println(scanner.nextInt() * 2 + " " + scanner.next());
        }
    }
}
