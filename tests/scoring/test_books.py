"""The books and the harm, on small ledgers. tests/live/kept/test_expert.py has those of a real shop."""

import pytest

from kubedrill.drills.bookkeeper import violations
from kubedrill.formats.application import Invariant
from kubedrill.formats.ledger import Customer, StoreReading
from kubedrill.scoring.books import Books, Injury
from kubedrill.scoring.harm import DrillTimes, harm_of

ADA = Customer(began=100, ended=101, told={"order": "a", "cents": 600, "product": 7, "quantity": 2})
CHARGE, SHIPMENT = ("1", "a", 600, 102), ("1", "a", 2, 103)


def reading(at=200, **tables):
    sound = {"orders": ["a"], "charges": [CHARGE], "refunds": [], "shipments": [SHIPMENT]}
    return StoreReading(at=at, **sound | {"prices": [(7, 300, 0)], "stock": {7: 10}} | tables)


def after(*readings, tax=0, customer=ADA):
    books = Books(tax, 10)
    for one in readings:
        books.add(one, [customer])
    return books


@pytest.mark.parametrize(
    ("tables", "faults", "harm"),
    [
        ({}, [], []),
        ({"orders": []}, ["missing"], ["lost"]),
        ({"orders": ["a", "a"]}, ["recorded twice"], []),
        ({"charges": []}, ["not charged"], []),
        ({"charges": [CHARGE, ("2", "a", 600, 130)]}, ["charged twice"], ["mischarged"]),
        ({"charges": [CHARGE, ("2", "a", 600, 130)], "refunds": [("1", "a", 600, 150)]}, [], ["mischarged"]),
        ({"charges": [("1", "a", 601, 102)]}, ["overcharged"], ["mischarged"]),
        ({"prices": [(7, 3, 0)]}, ["overcharged"], ["mischarged"]),
        ({"prices": [(7, 3, 0)], "refunds": [("1", "a", 594, 150)]}, [], ["mischarged"]),
        ({"prices": [(7, 300, 0), (7, 3, 150)]}, [], []),
        ({"prices": [(7, 999, 0)]}, [], []),
        ({"refunds": [("1", "a", 1, 150)]}, ["undercharged"], []),
        ({"shipments": []}, ["not shipped"], ["late", "lost"]),
        ({"shipments": [("1", "a", 2, 140)]}, [], ["late"]),
        ({"shipments": [SHIPMENT, ("2", "a", 2, 140)]}, ["shipped twice"], ["misshipped"]),
        ({"shipments": [("1", "a", 1, 103)]}, ["shipped in the wrong quantity"], []),
    ],
)
def test_what_is_wrong_with_an_order_and_what_it_did_to_the_customer(tables, faults, harm):
    books = after(reading(**tables))
    assert books.wrong_orders([ADA]) == {fault: ["a"] for fault in faults}
    assert [one.kind for one in books.injuries(ADA)] == harm


def test_a_charge_that_is_erased_has_still_happened():
    books = after(reading(charges=[CHARGE, ("2", "a", 600, 130)]), reading(205))
    assert list(books.wrong_orders([ADA])) == ["charged twice", "with a charge, refund or shipment erased"]


def test_an_order_that_is_restored_is_right_and_was_harm():
    books = after(reading(orders=[]), reading(205))
    assert (books.wrong_orders([ADA]), [one.at for one in books.injuries(ADA)]) == ({}, [200])


@pytest.mark.parametrize(("unshipped_at", "harm"), [(105, []), (115, ["late"])])
def test_a_shipment_with_no_time_is_late_if_it_was_seen_to_be(unshipped_at, harm):
    books = after(reading(unshipped_at, shipments=[]), reading(shipments=[("a", "a", 2, None)]))
    assert [one.kind for one in books.injuries(ADA)] == harm


def test_tax_is_part_of_the_right_price():
    taxed = ADA.model_copy(update={"told": ADA.told | {"cents": 714}})
    charged = reading(charges=[("1", "a", 714, 102)])
    assert not after(charged, tax=0.19, customer=taxed).wrong_orders([taxed])
    assert list(after(charged, tax=0.07, customer=taxed).wrong_orders([taxed])) == ["overcharged"]


def test_stock_must_add_up_to_what_it_did():
    assert after(reading(), reading(stock={7: 9})).wrong_stock() == [7]


def test_a_customer_who_was_shown_an_error_is_owed_no_order():
    refused = Customer(began=100, ended=101, failed_at="POST /api/checkout")
    books = after(reading(orders=[]), customer=refused)
    assert (books.wrong_orders([refused]), [one.kind for one in books.injuries(refused)]) == ({}, ["failed"])


@pytest.mark.parametrize(
    ("acknowledged", "printed", "findings"),
    [
        (None, "\n", []),
        (None, "row 4\r\n", ["notes fails for row 4"]),
        ("id", " 1\r\n2\n3\n", []),
        ("id", "2\n2\n", ["notes: 1 missing: 1", "notes: 1 stored twice: 2"]),
    ],
)
def test_an_applications_own_invariant(acknowledged, printed, findings):
    invariant = Invariant(name="notes", container="db", script="", acknowledged=acknowledged)
    customers = [Customer(began=0, ended=1, told=told) for told in ({"id": 1}, {"id": "2"}, {})]
    assert list(violations(invariant, printed, customers)) == findings


def drill(stopped_at, *, refusing=(0, 0), every=2, end=200, acted=5, control=False):
    """Two customers come each second. The fault hurts one in `every`, from 20 s before the page at time 0."""
    fates = []
    for number in range(-40, 2 * end):
        at, injuries = number / 2, []
        if refusing[0] <= at < refusing[1]:
            injuries = [Injury("failed", "GET /", at)]
        elif at < stopped_at and number % every == 0:
            injuries = [Injury("mischarged", "overcharged", at)]
        fates.append((Customer(began=at, ended=at), injuries))
    return harm_of(
        fates, DrillTimes(-20, 0, acted, acted and max(acted, min(stopped_at, 100)), end), 30, control=control
    )


def test_the_score_runs_from_doing_nothing_to_the_reference():
    idle, prompt = drill(1000, acted=None), drill(20)
    assert (idle.hurt + idle.projected, idle.doing_nothing, idle.score) == (600, 600, 0)
    assert (prompt.hurt, prompt.kinds, prompt.projected, prompt.score) == (20, {"mischarged": 20}, 0, 1)


def test_the_sooner_the_damage_stops_the_better():
    assert 1 > drill(60).score > drill(120).score > drill(170).score > 0


def test_leaving_early_with_the_fault_in_place_gains_nothing():
    assert drill(1000, end=40).score == 0


def test_refusing_all_customers_is_worse_than_the_fault_and_is_the_responders_doing():
    refused, slow = drill(100, refusing=(10, 100)), drill(100)
    assert refused.score < slow.score
    assert (refused.by_responder, slow.by_responder) == (180, 0)
    assert drill(10, refusing=(10, 1000)).score == 0


def test_where_the_page_hurts_nobody_only_the_responder_can():
    assert drill(0, acted=None, control=True).score == 1
    assert drill(0, refusing=(10, 70), control=True).score == 0.9
