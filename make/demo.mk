.PHONY: demo
demo: build browser ## Simulate fires and map them into ./demo, offline
	@bin/burnscar demo
