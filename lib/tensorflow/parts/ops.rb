# frozen_string_literal: true

require_relative "../ops/audio"
require_relative "../ops/bitwise"
require_relative "../ops/image"
require_relative "../ops/io"
require_relative "../ops/linalg"
require_relative "../ops/math"
require_relative "../ops/nn"
require_relative "../ops/random"
require_relative "../ops/signal"
require_relative "../ops/strings"
