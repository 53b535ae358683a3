.PHONY: bench-search
bench-search: native-env ## Time search and linking on an index of a million items
	go test -trimpath ./internal/serve -run '^$$' -bench MillionItems -benchtime 100x -timeout 30m
