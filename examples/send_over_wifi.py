"""Sends each gesture to a computer, as a UDP packet of JSON. There, run `nc -klu 5005`."""

import json
import socket

import network

import handwave

SSID, PASSWORD = "your network", "its password"
HOST, PORT = "192.168.1.10", 5005  # the computer's

recognizer = handwave.Recognizer("gestures.hwt")  # before Wi-Fi takes its share of the RAM

wlan = network.WLAN(network.STA_IF)
wlan.active(True)
wlan.connect(SSID, PASSWORD)  # goes on in the background, also after the network drops
address = socket.getaddrinfo(HOST, PORT)[0][-1]
sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)

for gesture in recognizer:
    message = {name: getattr(gesture, name) for name in gesture.FIELDS}
    try:
        sender.sendto(json.dumps(message).encode() + b"\n", address)
    except OSError as error:
        print("Not sent:", error)
