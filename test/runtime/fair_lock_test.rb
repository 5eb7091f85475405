# frozen_string_literal: true

require "test_helper"
require "tensorflow/concurrency/fair_lock"

class FairLockTest < Minitest::Test
  def setup
    @lock = Tf.const_get(:Concurrency)::FairLock.new
    @order = []
  end

  def waiter(name) = Thread.new { @lock.synchronize { @order << name } }.tap { |thread| Thread.pass until thread.stop? }

  def test_a_thread_that_comes_straight_back_goes_last
    @lock.synchronize { %i[first second].each { |name| waiter(name) } }
    @lock.synchronize { @lock.synchronize { @order << :again } }

    assert_equal %i[first second again], @order
  end

  def test_a_killed_waiter_lets_no_one_in_early
    last = @lock.synchronize do
      killed, survivor = %i[killed survivor].map { |name| waiter(name) }
      killed.kill.join
      survivor.join(0.05)
      @order << :holder
      survivor
    end
    last.join

    assert_equal %i[holder survivor], @order
  end
end
