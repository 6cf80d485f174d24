"""Java methods for the Python arithmetic that Java lacks. A class gets those it calls."""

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
}
IMPORTS = {
    "BigDecimal": "java.math", "RoundingMode": "java.math", "ArrayList": "java.util",
    "LinkedHashMap": "java.util", "List": "java.util", "Map": "java.util", "Random": "java.util",
}  # fmt: skip
