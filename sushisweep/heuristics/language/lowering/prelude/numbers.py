"""The prelude's functions of `math`, `statistics` and `random`.

The formulas for erf, erfc and lgamma are those of Abramowitz and Stegun, "Handbook of Mathematical
Functions": 7.1.6, 7.1.14 and 6.1.40.
"""

SOURCE = '''
def fabs(x):
    return float(abs(x))


def copysign(x, sign):
    return -fabs(x) if sign < 0 else fabs(x)


def fmod(x, y):
    return copysign(abs(x) % abs(y), x)


def remainder(x, y):
    """From the nearest multiple of y. A tie goes to the even one."""
    times, rest = divmod(fabs(x), fabs(y))
    if 2 * rest > abs(y) or (2 * rest == abs(y) and times % 2 == 1):
        rest -= abs(y)
    return -rest if x < 0 else rest


def modf(x):
    return float(x - int(x)), float(int(x))


def isnan(x):
    return x != x


def isinf(x):
    return abs(x) == math.inf


def isfinite(x):
    return abs(x) < math.inf


def isclose(a, b, rel_tol, abs_tol):
    tolerance = max(rel_tol * max(abs(a), abs(b)), abs_tol)
    return a == b or (isfinite(a) and isfinite(b) and abs(a - b) <= tolerance)


# Whole numbers


def factorial(n):
    if not 0 <= whole(n) <= 18:
        raise ValueError("factorial() takes 0 to 18; for more, use math.lgamma")
    result = 1
    for factor in range(2, min(whole(n), 18) + 1):
        result *= factor
    return result


def perm(n, k):
    ways = math.comb(n, k)
    return ways * factorial(k) if ways else 0


def gcd(numbers):
    result = 0
    for number in numbers:
        rest = abs(whole(number))
        while rest > 0:
            result, rest = rest, result % rest
    return result


def lcm(numbers):
    result = 1
    for number in numbers:
        result = result * abs(whole(number)) // max(gcd([result, number]), 1)
    return result


def isqrt(n):
    root = int(math.sqrt(whole(n)))
    return root - (root * root > n)


# Powers and roots


def exp2(x):
    return 2.0**x


def ldexp(x, exponent):
    return x * 2.0 ** whole(exponent)


def cbrt(x):
    root = fabs(x) ** (1 / 3)
    if isfinite(root) and round(root, 0) * round(root, 0) * round(root, 0) == abs(x):
        root = round(root, 0)
    return copysign(root, x)


def hypot(coordinates):
    return math.sqrt(sum(float(x) * x for x in coordinates))


def dist(point, other):
    return hypot([a - b for a, b in zip(point, other, strict=True)])


# Angles


def degrees(x):
    return x * (180 / math.pi)


def radians(x):
    return x * (math.pi / 180)


def tan(x):
    return math.sin(x) / math.cos(x)


def atan(x):
    return math.atan2(x, 1)


def asin(x):
    return math.atan2(x, other_leg(x))


def acos(x):
    return math.atan2(other_leg(x), x)


def other_leg(x):
    if abs(x) > 1:
        raise ValueError("asin() and acos() take -1 to 1")
    return math.sqrt((1 - x) * (1 + x))


def sinh(x):
    return (math.expm1(x) - math.expm1(-x)) / 2


def cosh(x):
    return (math.exp(x) + math.exp(-x)) / 2


def asinh(x):
    size = fabs(x)
    if size > 1e8:
        return copysign(math.log(size) + math.log(2), x)
    return copysign(math.log1p(size + size * size / (1 + math.sqrt(1 + size * size))), x)


def acosh(x):
    if x < 1:
        raise ValueError("acosh() takes 1 or more")
    return math.log1p(x - 1 + math.sqrt(x - 1) * math.sqrt(x + 1))


def atanh(x):
    if abs(x) >= 1:
        raise ValueError("atanh() takes a number between -1 and 1")
    return (math.log1p(x) - math.log1p(-x)) / 2


# Special functions


def erf(x):
    return erf_series(x) if abs(x) < 2 else copysign(1 - erfc_fraction(abs(x)), x)


def erfc(x):
    if abs(x) < 2:
        return 1 - erf_series(x)
    tail = erfc_fraction(abs(x))
    return tail if x > 0 else 2 - tail


def erf_series(x):
    """For x from -2 to 2."""
    square = float(x) * x
    series = 1.0
    for n in range(30, 0, -1):
        series = 1 + series * (square * (2 / (2 * n + 1)))
    return x * series * math.exp(-square) * (2 / math.sqrt(math.pi))


def erfc_fraction(size):
    """A continued fraction, from 2 up."""
    x = float(min(size, 30))
    top = x
    bottom = 1.0
    for n in range(60, 0, -1):
        top, bottom = x * top + n / 2 * bottom, top
    return math.exp(-x * x) * bottom / (top * math.sqrt(math.pi))


def lgamma(x):
    if x <= 0 and x == math.floor(x):
        raise ValueError("the gamma function of 0 or a negative whole number")
    if x == 1 or x == 2:
        return 0.0
    positive = log_gamma(1 - x if x < 0 else x)
    if x > 0:
        return positive
    return math.log(math.pi / abs(math.sin(math.pi * (x - round(x, 0))))) - positive


def log_gamma(x):
    """Stirling's series at x + 10, for a positive x."""
    z = x + 10.0
    square = 1 / (z * z)
    series = 0.0
    for coefficient in (-691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12):
        series = series * square + coefficient
    product = 1.0
    for step in range(10):
        product *= (x + step) / z
    return (x - 0.5) * math.log(z) - z + math.log(2 * math.pi) / 2 + series / z - math.log(product)


def gamma(x):
    if 1 <= x <= 19 and x == math.floor(x):
        return float(factorial(int(x) - 1))
    size = math.exp(lgamma(x))
    return -size if x < 0 and math.floor(x) % 2 == 1 else size


# Sums and statistics


def prod(numbers, start):
    result = start
    for number in numbers:
        result = result * number
    return result


def fsum(numbers):
    """Neumaier's compensated sum."""
    total = 0.0
    lost = 0.0
    for number in numbers:
        rounded = total + number
        lost += total - rounded + number if abs(total) >= abs(number) else number - rounded + total
        total = rounded
    return total + lost if isfinite(total) else total


def mean(numbers):
    if not numbers:
        raise ValueError("the mean of nothing")
    return fsum(numbers) / len(numbers)


def median(numbers):
    if not numbers:
        raise ValueError("the median of nothing")
    ordered = sorted(numbers)
    middle = len(ordered) // 2
    return ordered[middle] if len(ordered) % 2 else (ordered[middle - 1] + ordered[middle]) / 2


def squared_deviations(numbers):
    centre = mean(numbers)
    return sum((number - centre) * (number - centre) for number in numbers)


def pvariance(numbers):
    return squared_deviations(numbers) / len(numbers)


def variance(numbers):
    if len(numbers) < 2:
        raise ValueError("the variance of a sample needs two numbers; for one, use pvariance")
    return squared_deviations(numbers) / (len(numbers) - 1)


def pstdev(numbers):
    return math.sqrt(pvariance(numbers))


def stdev(numbers):
    return math.sqrt(variance(numbers))


# Draws


def uniform(a, b):
    return a + (b - a) * random.random()


def expovariate(rate):
    return -math.log(1 - random.random()) / rate


def triangular(low, high, mode):
    """By inverting the distribution function."""
    share = random.random()
    if low == high:
        return float(low)
    below_mode = 0.5 if mode is None else (mode - low) / (high - low)
    if share <= below_mode:
        return low + (high - low) * math.sqrt(share * below_mode)
    return high + (low - high) * math.sqrt((1 - share) * (1 - below_mode))


def randint(a, b):
    if b < a:
        raise ValueError("randint() needs its smaller end first")
    return a + int(random.random() * (b - a + 1))


def choice(items):
    if not items:
        raise IndexError("choice() of an empty list")
    return items[int(random.random() * len(items))]


def gammavariate(shape, scale):
    if not scale > 0:
        raise ValueError("alpha and beta must be above 0")
    return standard_gamma(shape) * scale
'''
