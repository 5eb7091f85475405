# frozen_string_literal: true

require_relative "../transforms/concrete_function"
require_relative "../transforms/conditional"
require_relative "../transforms/custom_gradient"
require_relative "../transforms/function"
require_relative "../transforms/gradient_tape"
require_relative "../transforms/graph"
require_relative "../transforms/loop"
require_relative "../transforms/session"
