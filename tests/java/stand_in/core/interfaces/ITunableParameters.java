package core.interfaces;

public interface ITunableParameters<T> {
    ITunableParameters<T> instanceFromJSON(Object json);
}
