package programs;

/** Double arithmetic on small immutable vectors, nearly all of which escape analysis can remove. */
public class Orbits {
    record Vector(double x, double y, double z) {
        Vector plus(Vector other) {
            return new Vector(x + other.x, y + other.y, z + other.z);
        }

        Vector times(double factor) {
            return new Vector(x * factor, y * factor, z * factor);
        }

        double square() {
            return x * x + y * y + z * z;
        }
    }

    static final class Planet {
        Vector position;
        Vector velocity;

        Planet(double distance, double speed) {
            position = new Vector(distance, 0, distance / 20);
            velocity = new Vector(0, speed, 0);
        }

        void advance(double time) {
            double square = position.square();
            velocity = velocity.plus(position.times(-time / (square * Math.sqrt(square))));
            position = position.plus(velocity.times(time));
        }

        double energy() {
            return velocity.square() / 2 - 1 / Math.sqrt(position.square());
        }
    }

    public static void main(String[] args) {
        Planet[] planets = {new Planet(1, 1), new Planet(1.5, 0.7), new Planet(5.2, 0.45)};
        for (int step = 0; step < 1200; step++) {
            for (Planet planet : planets) planet.advance(0.01);
        }
        for (Planet planet : planets) System.out.println(planet.position + " energy " + planet.energy());
    }
}
