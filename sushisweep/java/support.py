"""The methods that translated code calls for the Python that Java lacks."""

# A class gets the methods that it calls.
METHODS = {
    "at": """
/** A negative index counts from the end. */
private static <T> T at(List<T> items, int index) {
    return items.get(index < 0 ? index + items.size() : index);
}""",
    "setAt": """
/** A negative index counts from the end. */
private static <T> void setAt(List<T> items, int index, T item) {
    items.set(index < 0 ? index + items.size() : index, item);
}""",
    "removeAt": """
/** A negative index counts from the end. */
private static void removeAt(List<?> items, int index) {
    items.remove(index < 0 ? index + items.size() : index);
}""",
    "inOrder": """
/** A map that keeps the order of its keys. */
@SafeVarargs
private static <K, V> Map<K, V> inOrder(Map.Entry<K, V>... entries) {
    Map<K, V> map = new LinkedHashMap<>();
    for (Map.Entry<K, V> entry : entries) {
        map.put(entry.getKey(), entry.getValue());
    }
    return map;
}""",
    "floorMod": """
/** The remainder has the divisor's sign. */
private static double floorMod(double a, double b) {
    double rest = a % b;
    return rest != 0 && rest < 0 != b < 0 ? rest + b : rest;
}""",
    "floorDiv": """
/** The quotient, rounded down. */
private static double floorDiv(double a, double b) {
    double rest = a % b;
    return Math.rint((a - rest) / b) - (rest != 0 && rest < 0 != b < 0 ? 1 : 0);
}""",
    "roundTo": """
/** By the number's exact value, with a half going to the even neighbour. */
private static double roundTo(double x, int digits) {
    if (!Double.isFinite(x)) {
        return x;
    }
    return new BigDecimal(x).setScale(digits, RoundingMode.HALF_EVEN).doubleValue();
}""",
    "comb": """
/** The ways to choose k of n. */
private static long comb(int n, int k) {
    long ways = k <= n ? 1 : 0;
    for (int chosen = 0; chosen < Math.min(k, n - k); chosen++) {
        ways = ways * (n - chosen) / (chosen + 1);
    }
    return ways;
}""",
    "truncate": """
/** Rounded towards zero. */
private static double truncate(double x) {
    return x < 0 ? Math.ceil(x) : Math.floor(x);
}""",
    "log2": """
/** It is exact for a power of 2. */
private static double log2(double x) {
    int exponent = Math.getExponent(x);
    return x == Math.scalb(1.0, exponent) ? exponent : Math.log(x) / Math.log(2);
}""",
    "characterAt": """
/** A negative index counts from the end. */
private static String characterAt(String text, int index) {
    return String.valueOf(text.charAt(index < 0 ? index + text.length() : index));
}""",
    "partOfText": """
/** A negative end counts from the back. */
private static String partOfText(String text, int start, int stop) {
    int first = Math.max(start < 0 ? start + text.length() : start, 0);
    int end = Math.min(stop < 0 ? stop + text.length() : stop, text.length());
    return first < end ? text.substring(first, end) : "";
}""",
    "characters": """
private static List<String> characters(String text) {
    return new ArrayList<>(text.chars().mapToObj(Character::toString).toList());
}""",
    "capitalized": """
private static String capitalized(String text) {
    String lower = text.toLowerCase(Locale.ROOT);
    return text.isEmpty() ? "" : Character.toUpperCase(text.charAt(0)) + lower.substring(1);
}""",
    "titled": """
private static String titled(String text) {
    return Pattern.compile("(?<![a-z])[a-z]")
            .matcher(text.toLowerCase(Locale.ROOT))
            .replaceAll(letter -> letter.group().toUpperCase(Locale.ROOT));
}""",
    "reversedText": """
private static String reversedText(String text) {
    return new StringBuilder(text).reverse().toString();
}""",
    "occurrences": """
private static int occurrences(String text, String part) {
    return text.replace(part, part + " ").length() - text.length();
}""",
    "withoutPrefix": """
private static String withoutPrefix(String text, String prefix) {
    return text.startsWith(prefix) ? text.substring(prefix.length()) : text;
}""",
    "withoutSuffix": """
private static String withoutSuffix(String text, String suffix) {
    return text.endsWith(suffix) ? text.substring(0, text.length() - suffix.length()) : text;
}""",
    "stripped": """
/** Without any of these characters at the chosen ends. */
private static String stripped(String text, String characters, boolean left, boolean right) {
    int first = 0;
    int end = text.length();
    while (left && first < end && characters.indexOf(text.charAt(first)) >= 0) {
        first++;
    }
    while (right && first < end && characters.indexOf(text.charAt(end - 1)) >= 0) {
        end--;
    }
    return text.substring(first, end);
}""",
    "splitAt": """
private static List<String> splitAt(String text, String separator) {
    return new ArrayList<>(List.of(text.split(Pattern.quote(separator), -1)));
}""",
    "splitWords": """
private static List<String> splitWords(String text) {
    return new ArrayList<>(text.isBlank() ? List.of() : List.of(text.strip().split(" +")));
}""",
    "nextGamma": """
/** With a scale of 1, by the method of Marsaglia and Tsang (2000). */
private double nextGamma(double shape) {
    if (!(shape > 0 && Double.isFinite(shape))) {
        throw new IllegalArgumentException("alpha and beta must be above 0");
    }
    if (shape < 1) {
        return nextGamma(shape + 1) * Math.pow(1 - random.nextDouble(), 1 / shape);
    }
    double d = shape - 1.0 / 3;
    while (true) {
        double t = random.nextGaussian() / Math.sqrt(9 * d);
        double remainder = Math.log1p(t) - t + t * t / 2 - t * t * t / 3;
        if (t > -1 && Math.log(1 - random.nextDouble()) < 3 * d * remainder) {
            return d * Math.pow(1 + t, 3);
        }
    }
}""",
    "nextBeta": """
private double nextBeta(double alpha, double beta) {
    double x = nextGamma(alpha);
    return x / Math.max(x + nextGamma(beta), Double.MIN_NORMAL);
}""",
    "joinLists": """
@SafeVarargs
private static <T> List<T> joinLists(List<T>... parts) {
    List<T> list = new ArrayList<>();
    for (List<T> part : parts) {
        list.addAll(part);
    }
    return list;
}""",
    "joinMaps": """
@SafeVarargs
private static <K, V> Map<K, V> joinMaps(Map<K, V>... parts) {
    Map<K, V> map = new LinkedHashMap<>();
    for (Map<K, V> part : parts) {
        map.putAll(part);
    }
    return map;
}""",
    "discard": """
/** Nothing is printed here, but working out the value may change a list. */
private static void discard(Object value) {}""",
}
