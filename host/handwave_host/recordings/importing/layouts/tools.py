"""What some tools' columns mean, beyond what their names say."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Tool:
    """Patterns are matched against the start of a column's name, in any letter case."""

    mark: str
    """A column that only this tool writes, by its letters and digits."""
    units: dict[str, str] = field(default_factory=dict)
    """By kind of sensor, for columns that state none."""
    ignored: str = "(?!)"
    """Columns that would be taken for something that they are not."""
    is_apple_signed: bool = False

    def ignores(self, column: str) -> bool:
        return bool(re.match(self.ignored, column, re.IGNORECASE))


SENSOR_LOGGER = Tool("secondselapsed", {"accel": "m/s2", "gravity": "m/s2", "gyro": "rad/s"})
IOS_SENSORLOG = Tool(
    "accelerometerAcceleration[XYZ]|motionUserAcceleration[XYZ]",
    {"accel": "g", "linear": "g", "gravity": "g", "gyro": "rad/s"},
    ignored="activity|location|pedometer|altimeter|magnetometer|battery",
    is_apple_signed=True,
)
PHYSICS_TOOLBOX = Tool("gF[xyz]$", {"gyro": "rad/s"})
TOOLS = SENSOR_LOGGER, IOS_SENSORLOG, PHYSICS_TOOLBOX


def tool_of(header: list[str]) -> Tool:
    names = [re.sub(r"[\W_]", "", name) for name in header]
    for tool in TOOLS:
        if any(re.match(tool.mark, name, re.IGNORECASE) for name in names):
            return tool
    return Tool(mark="")
