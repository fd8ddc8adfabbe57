"""An LED keeps blinking while gestures are recognised. Each one changes its pace."""

import asyncio

from machine import Pin

import handwave

led = Pin(2, Pin.OUT, value=0)
blink_ms = 500


async def blink() -> None:
    while True:
        led.value(not led.value())
        await asyncio.sleep_ms(blink_ms)


async def listen() -> None:
    global blink_ms
    async for gesture in handwave.Recognizer("gestures.hwt"):
        blink_ms = 100 if blink_ms == 500 else 500
        print(gesture.label)


async def main() -> None:
    await asyncio.gather(blink(), listen())


asyncio.run(main())
