# frozen_string_literal: true

require_relative "../concrete_function"
require_relative "../tracing/conditional"
require_relative "../autodiff/custom_gradient"
require_relative "../function"
require_relative "../functions/loop_steps"
require_relative "../functions/scan"
require_relative "../gradient_tape"
require_relative "../graph"
require_relative "../tracing/loop"
require_relative "../session"
