dependencies:
  - name: pathname
