package core.components;

public class Component {
    public String getComponentName() { return "Draw pile"; }
}
