"""An instructor's own exercise, `bank`: two classes, an error of its own, and a count."""

from pathlib import Path

from autograder import Check, Exercise, Trial
from autograder.grader.examiner import Examiner
from autograder.grader.reference import References

REFERENCE = '''
class Locked(Exception):
    """The account cannot be used."""


class Account:
    opened = 0

    def __init__(self, owner, balance=0):
        Account.opened += 1
        self.number = Account.opened
        self.owner = owner
        self.balance = balance
        self.locked = False

    def deposit(self, amount):
        if amount <= 0:
            raise ValueError("the amount must be positive")
        self.balance += amount

    def withdraw(self, amount):
        if self.locked:
            raise Locked(self.owner)
        if amount > self.balance:
            raise ValueError("not enough money")
        self.balance -= amount

    def lock(self):
        self.locked = True


class Bank:
    def __init__(self):
        self._accounts = {}

    def open(self, owner, balance=0):
        self._accounts[owner] = Account(owner, balance)
        return self._accounts[owner]

    def total(self):
        return sum(account.balance for account in self._accounts.values())

    def transfer(self, giver, taker, amount):
        self._accounts[giver].withdraw(amount)
        self._accounts[taker].deposit(amount)
'''

ADA = "a = Account('Ada', 10)\n"
TWO = "b = Bank()\nx = b.open('Ada', 10)\ny = b.open('Bo', 5)\n"


def _check(name, title, start, visible, hidden):
    trial = Trial([start + each for each in visible], [start + each for each in hidden])
    return Check(f"bank-{name}", title, trial)


CHECKS = [
    _check("start", "An account starts", ADA, ["a.owner, a.balance"], ["Account('Bo').balance"]),
    _check("number", "Accounts are numbered", ADA, ["a.number"], ["Account('Bo').number"]),
    _check("deposit", "deposit adds", ADA, ["a.deposit(5)\na.balance"], ["a.deposit(-1)"]),
    _check(
        "withdraw",
        "withdraw takes no more than there is",
        ADA,
        ["a.withdraw(4)\na.balance", "a.withdraw(11)"],
        ["a.withdraw(10)\na.balance"],
    ),
    _check("locked", "A locked account refuses", ADA, ["a.lock()\na.withdraw(1)"], []),
    _check("open", "open gives an account", TWO, ["x.owner, y.balance"], ["y.number"]),
    _check("total", "total adds up", TWO, ["b.total()"], ["Bank().total()"]),
    _check(
        "transfer",
        "transfer moves money",
        TWO,
        ["b.transfer('Ada', 'Bo', 3)\nx.balance, y.balance"],
        ["b.transfer('Bo', 'Ada', 6)"],
    ),
]
EXERCISE = Exercise("bank", REFERENCE, CHECKS)


def add_to(root):
    """Makes this file the course folder's `exercises/bank.py`."""
    (root / "exercises").mkdir(exist_ok=True)
    (root / "exercises/bank.py").write_bytes(Path(__file__).read_bytes())
    return root


def examine(sandbox, root, answer, carry_forward=True):
    """The verdicts on an answer, by check. `root` is any folder."""
    examiner = Examiner(sandbox, References(add_to(root)), carry_forward)
    return examiner.examine({"bank": (answer,)}, ["bank"]).verdicts
