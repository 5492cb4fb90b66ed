"""From the sensor's readings to results. tests/firmware has the firmware read a modelled INA226."""

import pytest

from tests.support.cable import body, framed

READINGS = {
    "type": "energy",
    "idle_microwatts": 300_000,
    "busy_microwatts": 400_000,
    "operations": 50,
    "busy_ns": 1_000_000_000,
    "window_ns": 1_000_000_000,
    "period_ns": 280_000,
}


def wholes(answer):
    return {series.metric: series.values for series in answer.series if not series.part}


def test_no_sensor_means_no_energy_figure(cable, drive):
    assert not {"energy", "power", "idle_power"} & set(wholes(drive(cable.port).measure()))
    assert "energy" not in {request["op"] for request in cable.requests}


@pytest.mark.parametrize(
    ("changes", "joules", "warnings"),
    [
        ({}, 0.002, []),
        ({"operations": 500}, 0.0002, ["too_short"]),
        ({"operations": 1, "window_ns": 500_000_000}, 0.1, ["too_long"]),
        ({"busy_microwatts": 299_000}, 0, ["no_load"]),
    ],
)
def test_energy_is_above_idle_and_says_what_the_sensor_could_not_see(
    changes, joules, warnings, cable, drive
):
    cable.identity = {"sensor": True}
    cable.spoil("fault", lambda frame: framed(READINGS | changes | {"id": body(frame)["id"]}))
    answer = drive(cable.port, shunt_ohms=0.5).measure(inspect=True)
    assert wholes(answer)["energy"] == [pytest.approx(joules)]
    assert wholes(answer)["idle_power"] == [0.3]
    assert [(c.metric, c.kind) for c in answer.details.caveats] == [("energy", w) for w in warnings]
    assert cable.requests[-1]["shunt_microohms"] == 500_000
