"""The search for the nearest templates. These kernels move pointers, so CPython cannot run them.

handwave_host.learn.search is their readable twin, and tests hold the two equal.

Two features, x and y, make a *pair*. A template's pair is the byte offset 2x + 128y, and the
query's is the same of 31 - x and 31 - y. Their sum then names both differences, and the table of
squares holds dx² + dy² at that offset. Leading parameters that the caller passes as 0 are there
to get the busiest variable a register.
"""

from ..viper import const, micropython, ptr16, ptr32

SQUARES = const(4096)
SKETCH = const(16)  # halfwords: 12 pairs for four averaged frames, 3 for the traits, and a link
PAIRS = const(63)  # of the query: its 16 frames with two more at each end, and its traits
BUCKETS = const(128)
BUCKET_SHIFT = const(3)
INDEX_BITS = const(11)  # a match is distance << INDEX_BITS | template
FAR = const(0x3FFFF)  # beyond any distance: 31 cells of 6 * 31², and a sketch

# The three ways in which `warp` gives up early.
CANDIDATES = const(32)  # it tries no more templates than this,
REACH_Q4 = const(40)  # nor one whose sketch distance, times this, exceeds the k-th best so far,
GRACE_Q4 = const(4)  # and leaves one that after n rows has used (n + GRACE_Q4) / 16 of that


@micropython.viper
def fill_squares(v: int, squares: ptr16) -> int:
    for at in range(SQUARES):
        v = (at & 63) - 31
        squares[at] = v * v + ((at >> 6) - 31) * ((at >> 6) - 31)
    return 0


@micropython.viper
def sketch(v: int, frame: ptr32, out: ptr16, count: int, mirror: int) -> int:
    """Write the pairs of each template's sketch: the mean of every four frames, and the traits."""
    while count:
        count -= 1
        for part in range(5):
            v = frame[0]
            if part < 4:
                # Every other feature, so that each has ten bits to be summed in.
                x = (v & 0x1F07C1F) + (frame[1] & 0x1F07C1F) + (frame[2] & 0x1F07C1F)
                x = (x + (frame[3] & 0x1F07C1F) + 0x200802) >> 2 & 0x1F07C1F
                v = (v & 0x3E0F83E0) + (frame[1] & 0x3E0F83E0) >> 5
                v += (frame[2] & 0x3E0F83E0) + (frame[3] & 0x3E0F83E0) >> 5
                v = x | ((v + 0x200802) >> 2 & 0x1F07C1F) << 5
                frame = ptr32(int(frame) + 16)
            v ^= mirror
            out[0] = ((v & 1023) + (v & 992)) << 1
            out[1] = ((v >> 10 & 1023) + (v >> 10 & 992)) << 1
            out[2] = ((v >> 20) + (v >> 20 & 992)) << 1
            out = ptr16(int(out) + 6)
        frame = ptr32(int(frame) + 4)
        out = ptr16(int(out) + 2)
    return 0


@micropython.viper
def spread(v: int, out: ptr16, words: ptr32) -> int:
    """Write the query's pairs: frames 0 0 0 1 ... 14 15 15 15, and then the traits."""
    for place in range(21):
        at = place - 2 if place < 18 else 15 if place < 20 else 16
        v = words[at if at > 0 else 0] ^ 0x3FFFFFFF
        out[0] = ((v & 1023) + (v & 992)) << 1
        out[1] = ((v >> 10 & 1023) + (v >> 10 & 992)) << 1
        out[2] = ((v >> 20) + (v >> 20 & 992)) << 1
        out = ptr16(int(out) + 6)
    return 0


@micropython.viper
def rank(d: int, s: ptr16, query: ptr16, squares: ptr16, heads: ptr16, near: ptr16, n: int) -> int:
    """Put each of `n` templates' sketch distance in `near`, and link it into that distance's bucket.

    Links count from 1, and 0 ends a bucket.
    """
    for at in range(0, BUCKETS, 4):
        clear = ptr32(int(heads) + at + at)
        clear[0] = clear[1] = 0
    d = int(squares)
    p0 = d + query[0]
    p1 = d + query[1]
    p2 = d + query[2]
    p3 = d + query[3]
    p4 = d + query[4]
    p5 = d + query[5]
    p6 = d + query[6]
    p7 = d + query[7]
    p8 = d + query[8]
    p9 = d + query[9]
    p10 = d + query[10]
    p11 = d + query[11]
    p12 = d + query[12]
    p13 = d + query[13]
    p14 = d + query[14]
    s = ptr16(int(s) + n * 32)
    while n:
        s = ptr16(int(s) - 32)
        d = (
            ptr16(s[0] + p0)[0]
            + ptr16(s[1] + p1)[0]
            + ptr16(s[2] + p2)[0]
            + ptr16(s[3] + p3)[0]
            + ptr16(s[4] + p4)[0]
            + ptr16(s[5] + p5)[0]
            + ptr16(s[6] + p6)[0]
            + ptr16(s[7] + p7)[0]
            + ptr16(s[8] + p8)[0]
            + ptr16(s[9] + p9)[0]
            + ptr16(s[10] + p10)[0]
            + ptr16(s[11] + p11)[0]
            + ptr16(s[12] + p12)[0]
            + ptr16(s[13] + p13)[0]
            + ptr16(s[14] + p14)[0]
        )
        near[n] = d
        bucket = d >> BUCKET_SHIFT if d < BUCKETS << BUCKET_SHIFT else BUCKETS - 1
        s[15] = heads[bucket]
        heads[bucket] = n
        n -= 1
    return 0


@micropython.viper
def warp(
    a: int,
    q: ptr16,
    words: ptr32,
    sketches: ptr16,
    squares: ptr16,
    heads: ptr16,
    near: ptr16,
    top: ptr32,
    k: int,
) -> int:
    """Keep in `top` the k best matches by sketch distance plus DTW, nearest sketches first.

    c0 to c4 are one row of the band, for the query's frames from two before to two after.
    """
    query = int(q)
    lut = int(squares)
    for i in range(k):
        top[i] = FAR << INDEX_BITS
    best = FAR
    bucket = 0
    n = heads[0]
    for _ in range(CANDIDATES):
        while not n:
            bucket += 1
            if bucket == BUCKETS or bucket * (REACH_Q4 << BUCKET_SHIFT) > best << 4:
                return 0
            n = heads[bucket]
        c2 = near[n]
        n -= 1
        frame = int(words) + n * 68
        end = frame + 64
        q = ptr16(query)
        c0 = c1 = c3 = c4 = FAR
        step = best - c2
        limit = (c2 << 4) + step * GRACE_Q4
        while frame != end:
            a = ptr32(frame)[0]
            x = ((a & 1023) + (a & 992) << 1) + lut
            a >>= 9
            y = (a & 2046) + (a & 1984) + lut
            a >>= 10
            z = (a & 2046) + (a & 1984) + lut
            a = c0
            if c1 < a:
                a = c1
            a += ptr16(q[0] + x)[0] + ptr16(q[1] + y)[0] + ptr16(q[2] + z)[0]
            c0 = a
            if c1 < a:
                a = c1
            if c2 < a:
                a = c2
            a += ptr16(q[3] + x)[0] + ptr16(q[4] + y)[0] + ptr16(q[5] + z)[0]
            c1 = a
            if c2 < a:
                a = c2
            if c3 < a:
                a = c3
            a += ptr16(q[6] + x)[0] + ptr16(q[7] + y)[0] + ptr16(q[8] + z)[0]
            c2 = a
            if c3 < a:
                a = c3
            if c4 < a:
                a = c4
            a += ptr16(q[9] + x)[0] + ptr16(q[10] + y)[0] + ptr16(q[11] + z)[0]
            c3 = a
            if c4 < a:
                a = c4
            a += ptr16(q[12] + x)[0] + ptr16(q[13] + y)[0] + ptr16(q[14] + z)[0]
            c4 = a
            limit += step
            a = limit >> 4
            if best < a:
                a = best
            if c2 > a and c1 > a and c3 > a and c0 > a and c4 > a:
                break
            q = ptr16(int(q) + 6)
            frame += 4
        else:
            a = c2 << INDEX_BITS | n
            for i in range(k):
                x = top[i]
                if a < x:
                    top[i] = a
                    a = x
            best = top[k - 1] >> INDEX_BITS
        n = ptr16(int(sketches) + n * 32)[15]
    return 0


@micropython.viper
def scan(
    a: int,
    q: ptr16,
    words: ptr32,
    sketches: ptr16,
    squares: ptr16,
    heads: ptr16,
    near: ptr16,
    top: ptr32,
    k: int,
) -> int:
    """Keep in `top` the k best matches by squared Euclidean distance, exactly.

    The sketches only set the order, so that most templates are out of the running in a few frames.
    """
    query = int(q)
    lut = int(squares)
    for i in range(k):
        top[i] = FAR << INDEX_BITS
    best = FAR
    for bucket in range(BUCKETS):
        n = heads[bucket]
        while n:
            n -= 1
            first = int(words) + n * 68
            frame = first + 64
            q = ptr16(query + 120)
            left = best
            while left >= 0:
                a = ptr32(frame)[0]
                left -= (
                    ptr16(((a & 1023) + (a & 992) << 1) + q[0] + lut)[0]
                    + ptr16((a >> 9 & 2046) + (a >> 9 & 1984) + q[1] + lut)[0]
                    + ptr16((a >> 19 & 2046) + (a >> 19 & 1984) + q[2] + lut)[0]
                )
                if frame == first:
                    a = best - left << INDEX_BITS | n
                    for i in range(k):
                        x = top[i]
                        if a < x:
                            top[i] = a
                            a = x
                    best = top[k - 1] >> INDEX_BITS
                    break
                frame -= 4
                q = ptr16(query + 12 + (frame - first >> 1) * 3)
            n = ptr16(int(sketches) + n * 32)[15]
    return 0
