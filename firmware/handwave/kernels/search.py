"""The search for the nearest templates. These kernels move pointers, so CPython cannot run them.

handwave_host.learn.search is their readable twin, and tests hold the two equal.

A squared distance is |t|² + |q|² - 2 t·q, and one multiplication gives several terms of t·q. With
t's features spaced out in a word, and q's negated and in reverse order, their products add up in
one field of the result, the *lane*. The other fields are masked off.

The first two parameters live in registers, so each kernel reuses them for its busiest variables.
"""

from handwave.viper import const, micropython, ptr8, ptr16, ptr32

INDEX_BITS = const(11)  # a match is distance << INDEX_BITS | template
INDEX_MASK = const((1 << INDEX_BITS) - 1)
FAR = const(0x3FFFF)  # the distance of no match
_FARTHEST = const(125_000)  # 16 frames and a sketch of 5 are each 6 * 31² apart at most
_NOBODY = const(-1)
_FRAMES = const(16)
_FRAME_BYTES = const(4 * _FRAMES)
_TEMPLATE_BYTES = const(_FRAME_BYTES + 4)  # with the traits

# Frames are compared in pairs of features, 15 bits apart, which is exact.
_PAIR = const(31 | 31 << 15)
_UNIT = const(14)  # the lane, which holds half a distance, starts a bit higher
_HALF_UNIT = const(1 << _UNIT - 1)  # takes up what spills into the lane
_CELL = const(0x1FFF << _UNIT)
_UNREACHED = const(0xFFFF << _UNIT)

# A sketch has five parts: the mean of every four frames, and the traits. It is compared in triples
# of features less 16, 10 bits apart. That is only an estimate, since the lane is 11 bits wide and
# the field below it spills over: each half of the sketch is off by a few, and wraps at 2048. The
# first half is the two middle parts, which tell the most.
_MIDDLE_TRIPLES = const(4)
_TRIPLE = const(31 | 31 << 10 | 31 << 20)
_ONES = const(1 | 1 << 10 | 1 << 20)
LANE = const(19)
LANE_BITS = const(11)
_LANE_MASK = const((1 << LANE_BITS) - 1 << LANE)
_LANES = const((2 << LANE_BITS) - 1)  # no estimate is larger
_ROUNDING = const(496 << 10)  # takes up what spills from a triple times itself
SPILL = const(8)  # added to each half, so that it cannot wrap below 0
SLACK = const(4 * SPILL + 18)  # what an estimate may be over, with the rounding of two sketches
_NORMS = const(10)  # this word follows the triples: each part's even features, and its odd ones
SKETCH_WORDS = const(_NORMS + 1)
_SKETCH_BYTES = const(4 * SKETCH_WORDS)
_PER_SKETCH_BYTE_Q20 = const((1 << 20) // _SKETCH_BYTES + 1)

# Buckets sort templates by that estimate: in fine steps below FINE, and in coarse ones beyond.
FINE = const(512)
FINE_BITS = const(3)
COARSE_BITS = const(7)
_FINE_BUCKETS = const(FINE >> FINE_BITS)
_SKIPPED = const(_FINE_BUCKETS - (FINE >> COARSE_BITS))  # a coarse bucket's number is this higher
_BUCKETS = const(_SKIPPED + (_LANES >> COARSE_BITS) + 16 & ~15)  # `rank` empties 16 at a time

# `work` holds the query's sketch; its frames and traits, each as three pairs and a norm, with room
# for two frames at each end; and halfwords: each bucket's first link, and each template's next.
_SPREAD_WORDS = const(4)
_SPREAD_BYTES = const(4 * _SPREAD_WORDS)
_FIRST = const(2 * _SPREAD_WORDS)  # the words of the first and last frames, from _BAND
_LAST = const(_FIRST + (_FRAMES - 1) * _SPREAD_WORDS)
_BAND = const(_SKETCH_BYTES)
_QUERY = const(_BAND + 2 * _SPREAD_BYTES)
_TRAITS = const(_QUERY + _FRAMES * _SPREAD_BYTES)
_LINKS = const(_TRAITS + 2 * _SPREAD_BYTES)
WORK_BYTES = const(_LINKS + 2 * _BUCKETS)  # and 2 for each template

# The short cuts. `make cost` shows what they save and what they lose.
STRIDE = const(8)  # `rank` takes every eighth template first, so that it soon meets each gesture
LINKED_TIMES = const(2)  # then it drops a sketch beyond this many times the nearest one's distance
LINKED_BEYOND = const(64)  # and this much more
LINKED_EACH = const(32)  # and this for each of the k matches
GROWTH_Q2 = const(7)  # DTW nearly always adds at least this much of the sketch distance
SKETCH_SHARE_Q10 = const(4096 // (4 + GROWTH_Q2))  # so a sketch is at most this much of the whole
CLOSE = const(640)  # about half a usual limit: a closer match would be accepted all the same
RIVAL_TIMES = const(3)  # a rival to a close match has a sketch within this many times its distance
RIVAL_BEYOND = const(24)  # and this much more
FIRST_ROWS = const(64)  # of DTW, to find any match under the ceiling: most come far sooner
SPARE_ROWS = const(400)  # after that, beyond those of k templates: this bounds a search's time


@micropython.viper
def sketch(v: int, out: ptr32, frame: ptr32, count: int, is_query: bool) -> int:
    """Write the sketches of `count` templates, or that of a query."""
    words = int(frame)
    for _ in range(count):
        start = int(out)
        for quarter in range(1, 5):  # the first comes last
            frame = ptr32((quarter & 3) * 16 + words)
            v = frame[0]
            even = (v & _TRIPLE) + 2 * _ONES
            both = v  # less the even features, this leaves the sums of the odd ones
            v = frame[1]
            even = (v & _TRIPLE) + even
            both = v + both
            v = frame[2]
            even = (v & _TRIPLE) + even
            both = v + both
            v = (frame[3] & _TRIPLE) + even
            out[0] = v >> 2 & _TRIPLE
            out[1] = frame[3] + both - v + 66 * _ONES >> 7 & _TRIPLE
            out = ptr32(int(out) + 8)
        v = ptr32(words)[_FRAMES]
        out[0] = v & _TRIPLE
        out[1] = v >> 5 & _TRIPLE
        words += _TEMPLATE_BYTES

        out = ptr32(start)
        norms = 0
        end = start + 4 * _MIDDLE_TRIPLES
        for _ in range(2):
            norms <<= LANE_BITS
            while int(out) != end:
                v = out[0]
                turned = (v & 31) * (1 << 20) + (v & 31 << 10) + (v >> 20) - 16 * _ONES
                v -= 16 * _ONES
                norms = (v * turned + _ROUNDING >> 20 & 1023) + norms
                out[0] = 0 - turned if is_query else v
                out = ptr32(int(out) + 4)
            end = start + 4 * _NORMS
        out[0] = norms << LANE - LANE_BITS
        out = ptr32(int(out) + 4)
    return 0


@micropython.viper
def rank(d: int, s: ptr32, count: int, work: ptr32, top: ptr32, k: int, beyond: int) -> int:
    """Empty `top`, and link each sketch of `s` that is estimated within `d` into its bucket.

    It drops those that are `beyond` farther than LINKED_TIMES the nearest so far, and returns
    whether any is left. A link is a template's number plus _BUCKETS, and 0 ends a bucket.
    """
    first = int(s)
    bound = d if d < _LANES else _LANES
    bound_in_lane = bound << LANE
    for i in range(k):
        top[i] = FAR << INDEX_BITS
    links = int(work) + _LINKS
    s = ptr32(links)
    d = links + 2 * _BUCKETS
    while int(s) != d:
        s[0] = 0
        s[1] = 0
        s[2] = 0
        s[3] = 0
        s[4] = 0
        s[5] = 0
        s[6] = 0
        s[7] = 0
        s = ptr32(int(s) + 32)
    q0 = work[0]
    q1 = work[1]
    q2 = work[2]
    q3 = work[3]
    q4 = work[4]
    q5 = work[5]
    q6 = work[6]
    q7 = work[7]
    q8 = work[8]
    q9 = work[9]
    middle = work[_NORMS] + (SPILL << LANE)
    others = (work[_NORMS] << LANE_BITS) + (SPILL << LANE)
    link = 0
    end = first + count * _SKETCH_BYTES
    for start in range(first, first + STRIDE * _SKETCH_BYTES, _SKETCH_BYTES):
        s = ptr32(start)
        while int(s) < end:
            d = q0
            d = s[0] * d + s[_NORMS]
            d = s[1] * q1 + d
            d = s[2] * q2 + d
            d = s[3] * q3 + d + middle & _LANE_MASK
            if d <= bound_in_lane:
                half = d
                d = s[_NORMS] * (1 << LANE_BITS)
                d = s[4] * q4 + d
                d = s[5] * q5 + d
                d = s[6] * q6 + d
                d = s[7] * q7 + d
                d = s[8] * q8 + d
                d = (s[9] * q9 + d + others & _LANE_MASK) + half
                if d <= bound_in_lane:
                    d >>= LANE
                    if d * LINKED_TIMES + beyond < bound:
                        bound = d * LINKED_TIMES + beyond
                        bound_in_lane = bound << LANE
                    if d < FINE:
                        d = (d >> FINE_BITS) * 2 + links
                    else:
                        d = ((d >> COARSE_BITS) + _SKIPPED) * 2 + links
                    link = ((int(s) - first) * _PER_SKETCH_BYTE_Q20 >> 20) + _BUCKETS
                    ptr16(links)[link] = ptr16(d)[0]
                    ptr16(d)[0] = link
            s = ptr32(int(s) + STRIDE * _SKETCH_BYTES)
    return link


@micropython.viper
def spread(v: int, out: ptr32, words: ptr32) -> int:
    """Write the query's first `v` words into `work`, which is `out`. DTW needs no traits."""
    out = ptr32(int(out) + _QUERY)
    frame = int(words)
    end = v * _SPREAD_BYTES + int(out)
    while int(out) != end:
        v = ptr32(frame)[0]
        frame += 4
        turned = v * (1 << 15) + (v >> 15)
        x = turned & _PAIR
        y = turned >> 5 & _PAIR
        z = turned >> 10 & _PAIR
        norm = (v & _PAIR) * x
        norm = (v >> 5 & _PAIR) * y + norm
        out[3] = ((v >> 10 & _PAIR) * z + norm >> 1) + _HALF_UNIT
        v = 0
        out[0] = v - x
        out[1] = v - y
        out[2] = v - z
        out = ptr32(int(out) + _SPREAD_BYTES)
    return 0


@micropython.viper
def warp(a: int, q: ptr32, words: ptr32, sketches: ptr32, owners: ptr8, top: ptr32, k: int) -> int:
    """Keep in `top` the k best matches within `a`, by sketch distance plus DTW. `q` is `work`.

    c0 to c4 are one row of DTW's band, for the query's frames from two before to two after.
    e0 to e4 are those cells' own costs, each from a frame's three pairs and its norm.
    """
    best = a if a < _FARTHEST else _FARTHEST  # what a match must beat
    work = q
    links = ptr16(int(q) + _LINKS)
    a = int(q) + _BAND + _SPREAD_BYTES
    q = ptr32(int(q) + _BAND)
    while int(q) != a:  # the first and last frames go on beyond the ends
        q[_FIRST - 2 * _SPREAD_WORDS] = q[_FIRST]
        q[_FIRST - _SPREAD_WORDS] = q[_FIRST]
        q[_LAST + _SPREAD_WORDS] = q[_LAST]
        q[_LAST + 2 * _SPREAD_WORDS] = q[_LAST]
        q = ptr32(int(q) + 4)
    reach = best * SKETCH_SHARE_Q10 >> 10  # the farthest sketch that may beat it
    settled = _NOBODY  # the gesture that needs no more matches
    ration = FIRST_ROWS * 4  # in bytes of templates
    head = int(links)
    link = near = first_near = 0
    while True:
        if not link:
            a = reach + 2 * SPILL
            a = a if a < _LANES else _LANES
            a = a >> FINE_BITS if a < FINE else (a >> COARSE_BITS) + _SKIPPED
            end = a * 2 + int(links)
            a = head
            while a <= end and not ptr16(a)[0]:
                a += 2
            if a > end:
                return 0
            link = ptr16(a)[0]
            head = a + 2
            a = a - int(links) >> 1
            near = a << FINE_BITS if a < _FINE_BUCKETS else a - _SKIPPED << COARSE_BITS
            near -= 2 * SPILL
        template = link - _BUCKETS
        link = links[link]
        if owners[template] == settled:
            continue
        if ration <= 0 or near > reach:
            return 0
        step = near * (GROWTH_Q2 << _UNIT - 6)  # what each row is expected to add
        limit = (best - near << _UNIT) - step * _FRAMES
        c0 = c1 = c3 = c4 = _UNREACHED
        c2 = 0
        q = ptr32(int(work) + _BAND)
        frame = int(words) + template * _TEMPLATE_BYTES
        ration += frame
        end = frame + _FRAME_BYTES
        while frame != end:
            a = ptr32(frame)[0]
            word = a
            turned = a * (1 << 15) + (a >> 15)
            a &= _PAIR
            norm = (turned & _PAIR) * a
            e0 = q[0] * a
            e1 = q[4] * a
            e2 = q[8] * a
            e3 = q[12] * a
            e4 = q[16] * a
            a = word >> 5 & _PAIR
            norm = (turned >> 5 & _PAIR) * a + norm
            e0 = q[1] * a + e0
            e1 = q[5] * a + e1
            e2 = q[9] * a + e2
            e3 = q[13] * a + e3
            e4 = q[17] * a + e4
            a = word >> 10 & _PAIR
            norm = (turned >> 10 & _PAIR) * a + norm >> 1
            e0 = q[2] * a + e0 + q[3] + norm & _CELL
            e1 = q[6] * a + e1 + q[7] + norm & _CELL
            e2 = q[10] * a + e2 + q[11] + norm & _CELL
            e3 = q[14] * a + e3 + q[15] + norm & _CELL
            e4 = q[18] * a + e4 + q[19] + norm & _CELL
            a = c0
            if c1 < a:
                a = c1
            a = e0 + a
            c0 = a
            if c1 < a:
                a = c1
            if c2 < a:
                a = c2
            a = e1 + a
            c1 = a
            if c2 < a:
                a = c2
            if c3 < a:
                a = c3
            a = e2 + a
            c2 = a
            if c3 < a:
                a = c3
            if c4 < a:
                a = c4
            a = e3 + a
            c3 = a
            if c4 < a:
                a = c4
            c4 = e4 + a
            frame += 4
            a = step + limit
            limit = a
            if c2 > a and c1 > a and c3 > a and c0 > a and c4 > a:
                break
            q = ptr32(int(q) + _SPREAD_BYTES)
        else:
            q = ptr32(int(sketches) + template * _SKETCH_BYTES)
            norm = 0  # the sketch distance, exactly
            end = int(q) + 4 * _NORMS
            apart = int(work) - int(q)
            while int(q) != end:
                word = q[0] + 16 * _ONES
                turned = ptr32(apart + int(q))[0] + 16 * _ONES
                a = (word & 63) + (turned >> 20 & 63) - 32
                norm = a * a + norm
                a = (word + turned >> 10 & 63) - 32
                norm = a * a + norm
                a = (word >> 20 & 63) + (turned & 63) - 32
                norm = a * a + norm
                q = ptr32(int(q) + 4)
            a = (c2 >> _UNIT) + norm
            if a <= best:
                match = a << INDEX_BITS | template
                if top[0] == FAR << INDEX_BITS:
                    ration += (k * _FRAMES + SPARE_ROWS) * 4
                if match < top[0]:
                    first_near = norm
                for i in range(k):
                    a = top[i]
                    if match < a:
                        top[i] = match
                        match = a
                a = top[k - 1]
                if a < FAR << INDEX_BITS:
                    best = a >> INDEX_BITS
                    reach = best * SKETCH_SHARE_Q10 >> 10
                    if top[0] < CLOSE << INDEX_BITS:
                        if first_near * RIVAL_TIMES + RIVAL_BEYOND < reach:
                            reach = first_near * RIVAL_TIMES + RIVAL_BEYOND
                        settled = owners[a & INDEX_MASK]
                        if settled != owners[top[0] & INDEX_MASK]:
                            settled = _NOBODY
        ration -= frame


@micropython.viper
def scan(a: int, q: ptr32, words: ptr32, sketches: ptr32, owners: ptr8, top: ptr32, k: int) -> int:
    """As `warp`, but by squared Euclidean distance, and exactly.

    The frames' distance is at least 4 times that of their means, and rounding moves the difference
    of two means by 3/4 at most. So where the means in two sketches are m apart, the frames are
    at least 4 (√m - 3.68)² apart, which is never under m - 18 or 3m - 162.
    """
    best = a
    first = int(q) + _QUERY
    traits = int(q) + _TRAITS
    links = ptr16(int(q) + _LINKS)
    q = ptr32(first)
    while int(q) != traits + _SPREAD_BYTES:  # doubled, the query adds to a template's own pairs
        q[0] = q[0] * 2
        q = ptr32(int(q) + 4)
    for bucket in range(_BUCKETS):
        least = bucket << FINE_BITS if bucket < _FINE_BUCKETS else bucket - _SKIPPED << COARSE_BITS
        least -= 4 * SPILL
        if least - 18 > best:
            break
        link = links[bucket]
        while link:
            template = link - _BUCKETS
            link = links[link]
            q = ptr32(traits)
            frame = int(words) + template * _TEMPLATE_BYTES
            a = ptr32(frame)[_FRAMES]
            turned = a * (1 << 15) + (a >> 15)
            cell = ((turned & _PAIR) + q[0]) * (a & _PAIR)
            cell = ((turned >> 5 & _PAIR) + q[1]) * (a >> 5 & _PAIR) + cell
            a = ((turned >> 10 & _PAIR) + q[2]) * (a >> 10 & _PAIR) + cell + q[3]
            a = (a & 2 * _CELL) >> _UNIT + 1
            left = best - a
            if (least - a) * 3 - 162 > left:
                continue
            q = ptr32(first)
            while int(q) != traits:
                a = ptr32(frame)[0]
                turned = a * (1 << 15) + (a >> 15)
                cell = ((turned & _PAIR) + q[0]) * (a & _PAIR)
                cell = ((turned >> 5 & _PAIR) + q[1]) * (a >> 5 & _PAIR) + cell
                a = ((turned >> 10 & _PAIR) + q[2]) * (a >> 10 & _PAIR) + cell + q[3]
                a = (a & 2 * _CELL) >> _UNIT + 1
                if left < a:
                    break
                left -= a
                frame += 4
                q = ptr32(int(q) + _SPREAD_BYTES)
            else:
                match = best - left << INDEX_BITS | template
                for i in range(k):
                    a = top[i]
                    if match < a:
                        top[i] = match
                        match = a
                if top[k - 1] < FAR << INDEX_BITS:
                    best = top[k - 1] >> INDEX_BITS
    return 0
