"""What can be measured: subjects, builds, patches, corpora and tolerances."""
