"""What each rank of test_mpi.py runs. A failed assertion ends them all."""

import cltally
import cltally.mpi
import exact
import numpy as np
import pytest
from exact import same
from mpi4py import MPI

rank, ranks = MPI.COMM_WORLD.Get_rank(), MPI.COMM_WORLD.Get_size()
terms = exact.wide(300)
index = np.arange(300, dtype=np.int32) * 7 % 5
# Of three or more ranks, the second is empty.
ends = {1: [0, 300], 3: [0, 110, 110, 300]}[ranks]
mine = slice(ends[rank], ends[rank + 1])

for put in (np.asarray, cltally.asarray):
    same(cltally.mpi.sum(put(terms[mine])), exact.total(terms))
    same(cltally.mpi.argmax(put(terms[mine])), terms.argmax())
    same(cltally.mpi.bincount(put(index[mine]), put(terms[mine]), bins=5), exact.bins(index, terms, 5))
    same(cltally.mpi.scan(put(terms[mine])), exact.prefixes(terms)[mine])
same(cltally.mpi.var(terms[mine], ddof=1), exact.variance(terms, 1))
same(cltally.mpi.min(terms[mine]), terms.min())
same(cltally.mpi.sum(terms[mine], comm=MPI.COMM_SELF), exact.total(terms[mine]))

accumulator = cltally.SumAccumulator(np.float32)
accumulator.add(terms[mine])
cltally.mpi.all_reduce(accumulator)
same(accumulator.result(), exact.total(terms))

columns = cltally.StatisticsAccumulator(np.float32, 2, "max")
columns.add(terms[mine].reshape(-1, 2), 0)
cltally.mpi.all_reduce(columns)
same(columns.result("max"), terms.reshape(-1, 2).max(0))
same(columns.result("mean"), [exact.mean(terms[::2]), exact.mean(terms[1::2])])

top, groups = cltally.TopAccumulator(np.float32, 5), cltally.GroupAccumulator(np.int32, np.float32, "sum")
top.add(terms[mine])
groups.add(index[mine], terms[mine])
for each in (top, groups):
    cltally.mpi.all_reduce(each)
same(top.result()[1], np.argsort(-terms)[:5])
same(groups.result("sum")[1], exact.bins(index, terms, 5))

index[250] = 5
with pytest.raises(IndexError) as raised:
    cltally.mpi.bincount(index[mine], terms[mine], bins=5)
assert (raised.value.position, raised.value.value) == (250, 5)

with pytest.raises(TypeError if rank == ranks - 1 else cltally.Error, match="complex"):
    cltally.mpi.sum([1j] if rank == ranks - 1 else terms)

finished = MPI.COMM_WORLD.allreduce(1)
if rank == 0:
    print(finished, "finished")
