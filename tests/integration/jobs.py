"""The fields of `Submit` messages. Every kernel here ends by itself."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from plain_client import result_of


def array(values, dtype=None):
    return {"array": np.asarray(values, dtype).tobytes()}


def outputs(reply, dtype):
    return {each.argument: np.frombuffer(each.data, dtype) for each in result_of(reply).outputs}


@dataclass
class Jobs:
    samples: Path
    language: str = "cl"

    def kernel(self, parameters, body, *arguments, **fields):
        """`KERNEL void k(parameters) { body }`, where `i` is the work-item."""
        start = f"KERNEL void k({parameters}) {{ size_t i = get_global_id(0); (void)i;"
        source = {
            "text": f'#include "portable.h"\n{start} {body} }}\n'.encode(),
            "name": f"k.{self.language}".encode(),
            "options": [b"-I" + bytes(self.samples)],
        }
        return (
            {"source": source, "arguments": arguments} | ({} if "grid" in fields else {"over": [1]}) | fields
        )

    def add(self, values, amount):
        arguments = array(values, np.uint32), {"integer": amount}, {"integer": len(values)}
        parameters = "GLOBAL uint* values, uint amount, uint count"
        # PoCL compiles anew for each size of block.
        shape = {"over": [(len(values) + 63) // 64 * 64], "block": [64]}
        return self.kernel(parameters, "if (i < count) values[i] += amount;", *arguments, **shape)

    def dawdle(self, billions_of_turns):
        """A billion take a second or two."""
        loop = "uint state = 1; for (ulong turn = 0; turn < turns; ++turn) state = state * state + 12345;"
        arguments = {"zeroed_array": 4}, {"integer": int(billions_of_turns * 1e9)}
        return self.kernel(
            "GLOBAL uint* out, ulong turns", f"if (i) return; {loop} *out = state;", *arguments
        )

    def crash(self):
        arguments = {"zeroed_array": 4}, {"integer": 1 << 44}
        return self.kernel("GLOBAL uint* out, ulong index", "out[index] = 1;", *arguments)

    def check(self, client):
        """Runs a job, checks its answer, and returns the id of its device."""
        reply = client.ask(submit=self.add([1, 2], 40))
        assert outputs(reply, np.uint32)[0].tolist() == [41, 42]
        return reply.result.device.id
