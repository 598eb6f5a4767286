"""Fork, Ctrl-C and exit, each in a process of its own. The work in them would never end by itself."""

import signal
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import os, signal, sys, threading, time
import cltally, numpy as np
endless = np.broadcast_to(1.0, 1 << 50)
def interrupt_soon():
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
"""


def run(source):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(source)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def test_a_child_forked_after_use_is_told_to_spawn():
    done = run("""
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # Python 3.12's, about fork and threads
        if os.fork() == 0:
            sys.exit(print(cltally.sum([2.0]), flush=True))
        os.wait()
        x = cltally.asarray([1.0])
        total = cltally.sum(x)
        if os.fork() == 0:
            for call in (lambda: cltally.sum([1.0]), x.get, total.get, cltally.finish, cltally.Queue):
                try:
                    call()
                except cltally.DeviceError as error:
                    print("spawn" in str(error), flush=True)
            sys.exit()
        print(os.wait()[1], total.get())
    """)
    assert (done.stdout.split(), done.stderr) == (["2.0", *["True"] * 5, "0", "1.0"], "")


def test_ctrl_c_ends_streams_and_waits_and_leaves_them_usable():
    done = run("""
        import pyopencl as cl
        def interrupted(call):
            try:
                interrupt_soon()
                call()
            except KeyboardInterrupt:
                return True
        total = cltally.SumAccumulator("f8")
        assert interrupted(lambda: total.add(endless)) and total.size == 0
        queue = cltally.current_queue().to_pyopencl()
        x = cltally.asarray([1.0, 2.0])
        gate = cl.UserEvent(queue.context)
        cl.enqueue_barrier(queue, [gate])
        later = cltally.sum(x)
        for call in (later.get, x.get, cltally.finish):
            assert interrupted(call)
        gate.set_status(cl.command_execution_status.COMPLETE)
        print(later.get())
        cl.enqueue_barrier(queue, [never := cl.UserEvent(queue.context)])
        interrupt_soon()
        cltally.finish()
    """)
    assert (done.stdout, done.returncode) == ("3.0\n", -signal.SIGINT), done.stderr


def test_ctrl_c_ends_a_wait_that_sleeps():
    done = run("""
        import pyopencl as cl
        queue = cltally.current_queue().to_pyopencl()
        x = cltally.asarray(np.ones(1 << 23))
        for _ in range(3):
            cltally.sum(x).get()
        cl.enqueue_barrier(queue, [gate := cl.UserEvent(queue.context)])
        later = cltally.sum(x)
        try:
            interrupt_soon()
            later.get()
        except KeyboardInterrupt:
            gate.set_status(cl.command_execution_status.COMPLETE)
            print(later.get())
    """)
    assert (done.stdout, done.stderr) == ("8388608.0\n", "")


@pytest.mark.parametrize("call", ["cltally.scan(x)", "cltally.sum(endless)"])
def test_exit_while_a_thread_is_in_a_call(call):
    done = run(f"""
        x = np.ones(1 << 20)
        cltally.finish()
        def work():
            while True:
                {call}
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.3)
        sys.exit(7)
    """)
    assert (done.returncode, done.stderr) == (7, "")
