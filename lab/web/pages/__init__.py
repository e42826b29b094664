"""The dashboard's pages: one blueprint for each noun."""
