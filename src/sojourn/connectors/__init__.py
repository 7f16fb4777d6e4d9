"""How a bridge reaches each kind of service. Each client library is imported only when its scheme is used."""
