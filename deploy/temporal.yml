# Dynamic configuration of docker-compose.yml's Temporal. Reckon itself needs none.
frontend.enableServerVersionCheck:
  - value: false
