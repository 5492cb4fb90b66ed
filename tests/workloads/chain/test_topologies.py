import pytest


@pytest.mark.parametrize("d", [1, 3, 6])
@pytest.mark.parametrize("layout", ["plain", "linked"])
def test_a_fault_free_vcube_has_the_counts_of_a_hypercube(chains, language, layout, d):
    n = 2**d
    found = chains.measure(language, topology="vcube", length=n, format=layout)
    assert (found["depth"], found["messages"], found["verifications"]) == (d, n - 1, n * d / 2)
    assert found["coverage"] == 1
    # A linked signature names its next hop; a plain one serves all of a relay's messages.
    assert found["signatures"] == (n - 1 if layout == "linked" else n / 2)


@pytest.mark.parametrize(("n", "crashed"), [(16, 1), (32, 13), (32, 30), (21, 0), (21, 7)])
def test_a_vcube_reaches_every_live_process_once(chains, language, n, crashed):
    for seed in range(6):
        found = chains.measure(language, seed, topology="vcube", length=n, crashed=crashed)
        assert found["coverage"] == 1
        assert found["messages"] == n - crashed - 1
        assert found["depth"] <= 5


def test_the_most_processes_can_be_measured(chains, language):
    found = chains.measure(language, topology="vcube", length=4096, verify="previous")
    assert (found["depth"], found["verifications"]) == (12, 4095)


@pytest.mark.parametrize(
    ("policy", "verifications"), [("previous", 12), ("all", 3 + 9 * 2), ("final", 3 + 9 * 2)]
)
def test_a_tree_has_its_fanout(chains, language, policy, verifications):
    found = chains.measure(language, topology="tree", fanout=3, length=13, verify=policy)
    assert (found["depth"], found["messages"], found["coverage"]) == (2, 12, 1)
    assert found["verifications"] == verifications


def test_with_final_only_the_leaves_check_every_link(chains, language):
    found = chains.measure(language, topology="tree", fanout=2, length=15, verify="final")
    assert found["verifications"] == 2 + 4 + 8 * 3


def test_a_crash_cuts_a_tree_below_it(chains, language):
    found = [chains.measure(language, n, topology="tree", length=7, crashed=1) for n in range(20)]
    assert {(each["coverage"], each["messages"]) for each in found} == {(1, 6), (4 / 6, 4)}


def test_a_line_ends_at_its_first_crash(chains, language):
    found = [chains.measure(language, seed, length=5, crashed=1) for seed in range(30)]
    assert {(each["depth"], each["coverage"]) for each in found} == {
        (n, n / 4) for n in (1, 2, 3, 4)
    }


def test_gossip_relays_only_the_first_copy(chains, language):
    found = chains.measure(language, topology="gossip", fanout=3, length=50, verify="previous")
    reached = round(found["coverage"] * 50)
    assert found["messages"] == 3 * reached
    assert found["verifications"] == reached - 1


def test_gossip_covers_what_theory_predicts(chains):
    """Coverage c solves c = 1 - exp(-fanout * c), which is 0.797 for a fanout of 2."""
    levels = {"topology": "gossip", "fanout": 2, "length": 300, "verify": "previous"}
    coverage = [chains.measure("go", seed, **levels)["coverage"] for seed in range(10)]
    assert len(set(coverage)) > 1
    assert sum(coverage) / 10 == pytest.approx(0.797, abs=0.03)


def test_gossip_to_more_peers_than_exist_goes_to_all(chains, language):
    found = chains.measure(language, topology="gossip", fanout=9, length=4, crashed=1)
    assert (found["coverage"], found["messages"]) == (1, 3 * 3)


def test_delivery_adds_the_links_and_the_processing_on_the_way(chains, language):
    found = chains.measure(language, length=3, format="plain", rtt_ms=20, bandwidth_kbps=8)
    # Two messages are read, of 72 and 136 bytes, and a byte takes a millisecond.
    assert found["delivery_time", "network"] == (2 * 10 + 72 + 136) * 1e6
    processing = found["delivery_time"] - found["delivery_time", "network"]
    assert found["verify"] < processing < found["total"]


def test_a_process_sends_one_message_after_another(chains, language):
    star = {"topology": "tree", "fanout": 4, "length": 5, "format": "plain"}
    found = chains.measure(language, rtt_ms=20, bandwidth_kbps=8, **star)
    assert found["delivery_time", "network"] == (4 * 72 + 10) * 1e6


@pytest.mark.parametrize(("mtu", "resends"), [(72, 1), (36, 5 / 3)])
def test_loss_costs_the_expected_rounds_of_resending(chains, language, mtu, resends):
    """At a loss of one half, one packet takes 2 tries on average, and the later of two 8/3."""
    link = {"rtt_ms": 100, "bandwidth_kbps": 8, "loss": 0.5, "mtu": mtu}
    found = chains.measure(language, length=2, format="plain", **link)
    assert found["delivery_time", "network"] == pytest.approx((2 * 72 + 50 + 100 * resends) * 1e6)
