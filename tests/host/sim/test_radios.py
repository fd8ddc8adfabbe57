"""The virtual board's Wi-Fi and ESP-NOW. tests/outputs has its Bluetooth and MQTT."""

ECHO = """
import espnow, network
network.WLAN(network.WLAN.IF_STA).active(True)
radio = espnow.ESPNow()
radio.active(True)
print("listening")
sender, message = radio.irecv(-1)
radio.add_peer(sender)
radio.send(sender, message + b"!")
"""


def test_wifi_takes_a_moment_to_join_and_needs_a_network_nearby(micropython):
    output = micropython("""
        from sim_rig import Rig
        rig = Rig()
        import network, time
        wlan = network.WLAN(network.STA_IF)
        wlan.active(True)
        wlan.connect("home", "open sesame")
        print(wlan.status() == network.STAT_CONNECTING, wlan.ifconfig()[0])
        time.sleep(2)
        print(wlan.isconnected(), wlan.ifconfig()[0])
        rig.world.wifi_nearby = 0
        print(wlan.status() == network.STAT_NO_AP_FOUND)
    """)
    assert output.splitlines() == ["True 0.0.0.0", "True 127.0.0.1", "True"]


def test_the_host_plays_the_other_board_of_espnow(board, put, hear, until):
    put(board, "/main.py", ECHO)
    board.reset()
    hear(board, "listening")
    board.tell("espnow", ["020000000002", b"hello".hex()])
    [(_, sent)] = until(lambda: board.shown("espnow"))
    assert sent == ["020000000002", b"hello!".hex()]
