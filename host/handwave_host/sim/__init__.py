"""Stand-ins for hardware: simulated motion, a real MicroPython and a virtual board."""
