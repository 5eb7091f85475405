# frozen_string_literal: true

require_relative "../audio"
require_relative "../bitwise"
require_relative "../image"
require_relative "../io"
require_relative "../linalg"
require_relative "../math"
require_relative "../nn"
require_relative "../random"
require_relative "../raw_ops"
require_relative "../signal"
require_relative "../strings"
