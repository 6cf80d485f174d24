PYTHON ?= python3

.PHONY: demo test lint install pin
demo test lint install pin:
	$(PYTHON) tasks.py $@
