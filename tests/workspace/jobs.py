"""Work for the worker tests, in a module that a fresh process imports quickly."""

import os
import time


def make_job():
    return do


def make_nothing():
    raise ImportError("no such rule")


def do(item):
    if item == "die":
        os._exit(7)
    if item == "hang":
        time.sleep(600)
    if item == "print":
        print("noise", flush=True)
    return os.getpid()
