"""Pure analyses of a control-flow graph whose blocks are numbered from 0, the entry."""
