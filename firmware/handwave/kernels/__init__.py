"""The hot loops, in viper. They check nothing: their callers own and size the buffers."""
