"""Prints the numbers in LiteRT's schema as JSON: each table's fields, and the built-in operators."""

import inspect
import json
import re

from ai_edge_litert import schema_py_generated as schema

FIELD = re.compile(r"def (\w+?)Add(\w+)\(builder, \w+\):\s+builder\.Prepend\w+Slot\((\d+),")

numbers = {f"{table}.{field}": int(number) for table, field, number in FIELD.findall(inspect.getsource(schema))}
numbers.update({f"Builtin.{name}": code for name, code in vars(schema.BuiltinOperator).items() if name.isupper()})
print(json.dumps(numbers))
