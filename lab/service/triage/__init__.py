"""From a verdict to a person: alerts, their acceptance and recovery, and notifications."""
