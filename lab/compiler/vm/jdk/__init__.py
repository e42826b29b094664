"""What a JVM must supply for a JDK's own class library to run."""
