"""What an agent is: its parameters, budget and presets, and the files that describe one."""
