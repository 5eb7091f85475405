# frozen_string_literal: true

require_relative "../concurrency/fair_lock"

module TensorFlow
  module Serving
    # The GPU of Lite models: whether there is one, and whose turn it is.
    module LiteGpu
      DEVICES = %i[cpu gpu].freeze
      PRECISIONS = %i[float half].freeze
      # The extension has a lock of its own, but no Timeout can end a wait for that one.
      TURN = Concurrency::ProcessLocal.new { Concurrency::FairLock.new }
      # How the accelerator describes a driver that has no GPU behind it.
      SOFTWARE = "adapterType=CPU"

      class << self
        # The precision to use on the GPU, or nil for the CPU.
        def precision_for(device, precision)
          device = choose(:device, device, DEVICES)
          precision = choose(:precision, precision, PRECISIONS)
          return precision if device == :gpu
          return if precision == :float

          raise InvalidArgumentError, "precision: :half needs device: :gpu"
        end

        # Why no GPU can be used, or nil. Finding out counts as a use of the GPU, after which a
        # forked child has none.
        def problem
          start
          nil
        rescue LibraryError, UnavailableError, FailedPreconditionError => e
          e.message
        end

        # Opens the GPU at its first use, or raises.
        def start
          unless RUBY_PLATFORM.include?("linux")
            raise UnavailableError, "Lite models can use a GPU only on Linux."
          end

          LiteSource.load_library
          in_turn { warn_of_software(open_adapter) }
        end

        def in_turn(&) = TURN.value.synchronize(&)

        private

        def choose(name, given, choices)
          return choices.first if given.nil?

          choices.find { |choice| [choice, choice.name].include?(given) } or
            raise InvalidArgumentError, "#{name}: must be one of #{choices}, got #{given.inspect}"
        end

        def open_adapter
          Native.start_lite_gpu
        rescue LibraryError => e
          raise LibraryError, "LiteRT's GPU accelerator cannot be loaded (#{e.message}). Run " \
                              "`tensorflow-ruby install`, or `install --lite --gpu`.", cause: nil
        rescue UnavailableError => e
          raise UnavailableError, "No GPU was found (#{e.message}). Install the Vulkan loader " \
                                  "(libvulkan1) and your GPU's Vulkan driver, and check that " \
                                  "`vulkaninfo --summary` lists the GPU.", cause: nil
        end

        def warn_of_software(adapter)
          return if @warned || !adapter.include?(SOFTWARE)

          @warned = true
          warn "tensorflow: the GPU is a software driver, which computes on the CPU: #{adapter}"
        end
      end
    end
  end
end
