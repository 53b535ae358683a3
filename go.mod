module github.com/burnscar/burnscar

go 1.26

require (
	github.com/airbusgeo/cogger v0.1.1
	github.com/airbusgeo/godal v0.0.18
	github.com/paulmach/orb v0.15.0
	github.com/spf13/cobra v1.10.2
	github.com/spf13/pflag v1.0.9
	github.com/stretchr/testify v1.12.1
	gonum.org/v1/gonum v0.18.0
)

require (
	github.com/google/tiff v0.0.0-20161109161721-4b31f3041d9a // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
)
