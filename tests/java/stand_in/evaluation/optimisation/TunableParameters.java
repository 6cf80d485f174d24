package evaluation.optimisation;

import core.interfaces.ITunableParameters;
import java.util.HashMap;
import java.util.Map;

@SuppressWarnings({"rawtypes", "unchecked"})
public abstract class TunableParameters<T> implements ITunableParameters<T> {
    private final Map<String, Object> values = new HashMap<>(), defaults = new HashMap<>();

    public abstract void _reset();
    public abstract T instantiate();
    protected abstract TunableParameters<T> _copy();
    protected abstract boolean _equals(Object other);
    public void addTunableParameter(String name, Object value) { values.put(name, value); }
    public Object getDefaultParameterValue(String name) { return defaults.get(name); }
    public Object getParameterValue(String name) { return values.get(name); }
    public ITunableParameters instanceFromJSON(Object json) { return this; } // raw, as in TAG
    public long getRandomSeed() { return 1; }

    public void addStaticParameter(String name, Object value) {
        values.put(name, value);
        defaults.put(name, value);
    }

    public void setParameterValue(String name, Object value) {
        if (values.put(name, value).getClass() != value.getClass()) {
            throw new IllegalArgumentException(name + " has another type");
        }
        _reset();
    }

    public TunableParameters<T> copy() {
        TunableParameters<T> copy = _copy();
        values.forEach(copy::setParameterValue);
        return copy;
    }
}
