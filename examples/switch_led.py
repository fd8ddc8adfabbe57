"""A circle switches an LED on, and a zigzag switches it off."""

from machine import Pin

import handwave

led = Pin(2, Pin.OUT, value=0)

for gesture in handwave.Recognizer("gestures.hwt"):
    if gesture.label == "circle":
        led.on()
    elif gesture.label == "zigzag":
        led.off()
