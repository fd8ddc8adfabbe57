"""The world around the simulated processor, as a piece of memory that outlives its resets.

The host maps the same memory, so a test brings about a fault by setting one of these numbers.
"""

AWAKE, LIGHT_SLEEP, DEEP_SLEEP = range(3)
PWRON_RESET, SOFTWARE_RESET, WDT_RESET, DEEPSLEEP_RESET, SOFT_RESET = range(1, 6)
PIN_OUT = 3  # MicroPython's `Pin.OUT`

NUMBERS = (  # (name, first value), 32 bits each
    # The sensor and its wiring.
    ("scl", 22),
    ("sda", 21),
    ("address", 0x68),
    ("int_pin", -1),  # the GPIO that INT is wired to
    ("who_am_i", 0x68),  # 0x12 and 0x19 play an ICM-20602 and an MPU6886; any other an MPU6500
    ("id_register", 0x75),  # another makes it a foreign chip, which only tells its ID
    ("threshold_mg", 32),  # a step of an MPU6050's motion threshold: its documents say 32 or 2
    ("fifo_bytes", 1024),
    ("clock_permille", 1000),  # the sample clock's speed
    ("gain_permille", 1000),
    ("noise", 1),  # 0 also takes away the offsets, so that samples can be compared exactly
    # The processor.
    ("package", 0),  # of a classic ESP32, as in its fuses: 5 is a PICO
    ("power", AWAKE),
    ("reset_cause", PWRON_RESET),
    ("wake_reason", 0),
    # The radios, and what is in their reach.
    ("bluetooth_on", 0),
    ("wifi_on", 0),
    ("wifi_nearby", 1),
    ("computer", 1),  # which of two is nearby and wants a keyboard; 0 for neither
    ("computer_idles", 0),  # it connects, but does not pair
    # Faults, which 0 switches off unless a note says otherwise.
    ("supply_dip", 1),  # resets the sensor once; set at first, for power-on
    ("unplugged", 0),  # every transfer fails with this errno
    ("fail_at", 0),  # the value of `transfers` at which one breaks off half way
    ("fail_errno", 116),
    ("sda_held", 0),  # the sensor holds SDA low for this many clocks; -1 for ever
    ("overflow_flag", -1),  # the FIFO's flag is stuck at 0 or 1; -1 if it works
    ("torn_every", 0),  # every so many FIFO counts catch a sample half written
    ("stolen_bytes", 0),  # so many bytes vanish from the FIFO, once
    ("stall_ms", 0),  # the processor is held up once, just before a FIFO read
    ("cut_at", 0),  # the value of `flash_operations` at which the power fails
    ("congested_at", 0),  # the value of `notifications` from which Bluetooth has no buffer free
    ("congested_for", 0),  # for so many notifications
    # What has happened.
    ("notifications", 0),
    ("transfers", 0),
    ("bus_bytes", 0),
    ("flash_operations", 0),
    ("watchdog_ms", 0),
    ("watchdog_fed_ms", 0),
    # The motion: a stretch of the motion file, in samples at MOTION_HZ.
    ("motion_first", 0),
    ("motion_count", 0),
    ("motion_loops", 0),
    ("motion_began_ms", 0),
    # The sensor's own state.
    ("sampled_ms", 0),
    ("sampled_us", 0),
    ("ready_ms", 0),
    ("gyro_ready_ms", 0),
    ("fifo_head", 0),
    ("fifo_count", 0),
    ("fifo_last", 0),
)
BLOCKS = (  # (name, bytes), after the numbers
    ("registers", 128),
    ("fifo", 1024),
    ("reference", 8),  # the acceleration that the motion detector compares with, and padding
    ("modes", 64),  # of each pin
    ("outputs", 64),  # each pin's level as the program set it
    ("grounded", 64),  # not 0 where something outside, such as a button, pulls a pin low
    ("computer_keys", 32),  # what each of the two computers keeps of its Bluetooth bond
)
SIZE = 4 * len(NUMBERS) + sum(size for _, size in BLOCKS)

# The motion file holds six big-endian int16 a sample, at the sensor's widest ranges.
MOTION_HZ = 100
SAMPLE_BYTES = 12
COUNTS_PER_G = 2048

READY = b"\x06"  # the boot script's first output, once the flash is mounted

# The interpreter's exit status says why it must be started again. A soft reset is 0.
WOKEN, HARD_RESET, POWER_CUT = 97, 98, 99
