"""The kinds of component, their contracts, and how a name becomes an object."""
