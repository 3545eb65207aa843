package: client
output: api.gen.go
generate:
  models: true
  client: true
compatibility:
  always-prefix-enum-values: true
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [BPS, COD, VAT, IDs]
  prefer-skip-optional-pointer: true
  prefer-skip-optional-pointer-with-omitzero: true
  skip-enum-validate: true
  exclude-schemas: [Envelope]
  type-mapping:
    string:
      formats:
        date: { type: string }
        uuid: { type: uuid.UUID, import: github.com/google/uuid }
  # One method an operation, which returns its answer or its problem.
  user-templates:
    imports.tmpl: templates/imports.tmpl
    param-types.tmpl: templates/params.tmpl
    client.tmpl: templates/methods.tmpl
    client-with-responses.tmpl: &nothing |
      {{/* An empty template would not replace the built-in one. */}}
      {{""}}
    request-bodies.tmpl: *nothing
