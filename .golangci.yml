version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, intrange, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    errcheck:
      exclude-functions: # like Close, they only free memory
        - (*github.com/yalue/onnxruntime_go.SessionOptions).Destroy
        - (*github.com/yalue/onnxruntime_go.Tensor[float32]).Destroy
        - (*github.com/yalue/onnxruntime_go.Tensor[int64]).Destroy
    misspell:
      ignore-rules: [licence]
formatters:
  enable: [gofumpt, goimports]
