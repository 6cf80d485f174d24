"""Counter-based random numbers (Salmon and others 2011): each is a hash of a key and a counter.

No generator carries state, so a game gets the same numbers in any lane, block or thread. Two
playouts with one key get the same numbers too.
"""

import numpy as np

from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import Struct, lanes
from sushisweep.engine.simd.vectors import Lanes, high_product, int8s, int32s, uint16s, uint32s

RANDOM_BITS = 16  # with 8, a pick among ten cards would be biased by 4%
RANDOM_RANGE = 1 << RANDOM_BITS

# Published multipliers of the SplitMix64 and lowbias32 integer hashes, and three odd 16-bit ones.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX64 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_MIX32 = 0x7FEB352D, 0x846CA68B
_MIX16 = 0x88B5, 0xDB2D, 0xA3D3


class RandomStream(Struct):
    """The two halves of each lane's key."""

    low = lanes(np.uint16)
    high = lanes(np.uint16)


@inline
def scramble(seed: int, label: int) -> int:
    """A new 63-bit seed for each label."""
    x = np.uint64(seed) + np.uint64(label + 1) * _GOLDEN
    x = (x ^ (x >> np.uint64(30))) * _MIX64[0]
    x = (x ^ (x >> np.uint64(27))) * _MIX64[1]
    return np.int64((x ^ (x >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@inline
def _mixed(seeds: Lanes, label: Lanes) -> Lanes:
    x = uint32s(seeds) ^ (uint32s(label) * _MIX32[1])
    x = (x ^ (x >> 16)) * _MIX32[0]
    return (x ^ (x >> 15)) * _MIX32[1]


@inline
def key_of(stream: RandomStream) -> Lanes:
    return uint32s(stream.high) << RANDOM_BITS | uint32s(stream.low)


@inline
def key_for_file(stream: RandomStream, label: Lanes) -> Lanes:
    """The seed of a heuristic file's own random numbers."""
    return int32s(_mixed(key_of(stream), label))


@inline
def set_key(stream: RandomStream, seeds: Lanes, label: Lanes) -> None:
    x = _mixed(seeds, label)
    stream.low = uint16s(x ^ (x >> 16))
    stream.high = uint16s(x >> 16)


@inline
def random_bits(stream: RandomStream, counter: int) -> Lanes:
    """Sixteen random bits for each lane; the same again for the same key and counter."""
    salt = scramble(0, counter)
    x = (stream.low + salt) * _MIX16[0]
    x = ((x ^ (x >> 8)) + (stream.high ^ (salt >> RANDOM_BITS))) * _MIX16[1]
    return ((x ^ (x >> 7)) + (stream.low ^ (salt >> 2 * RANDOM_BITS))) * _MIX16[2]


@inline
def below(bits: Lanes, count: Lanes) -> Lanes:
    """Turn random bits into a number from 0 to count - 1."""
    return int8s(high_product(bits, uint16s(count)))


@inline
def random_below(seed: int, label: int, count: int) -> int:
    """A number from 0 to count - 1, for one lane."""
    return (scramble(seed, label) >> 31) * count >> 32
