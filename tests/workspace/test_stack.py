import ast
import signal
import sys
import threading

import pytest

from dynlint.workspace.stack import on_deep_stack


def depth(count):
    return count and sum(map(depth, [count - 1])) + 1


def test_deep_recursion_works_and_the_limit_is_put_back():
    limit = sys.getrecursionlimit()
    assert on_deep_stack(lambda: depth(400) + len(ast.dump(ast.parse("+x" * 2500)))) > 400
    assert sys.getrecursionlimit() == limit


def test_endless_recursion_is_an_error_and_not_a_crash():
    with pytest.raises(RecursionError):
        on_deep_stack(lambda: depth(-1))


def test_a_nested_call_stays_on_the_same_thread():
    outer, inner = on_deep_stack(
        lambda: (threading.get_ident(), on_deep_stack(threading.get_ident))
    )
    assert outer == inner != threading.get_ident()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_the_work():
    unwound = threading.Event()

    def endless():
        try:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            while True:
                depth(1)
        finally:
            unwound.set()

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            on_deep_stack(endless)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert unwound.wait(30)
