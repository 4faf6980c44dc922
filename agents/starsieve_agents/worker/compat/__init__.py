"""Every use of the private parts of Faust and aiokafka."""
