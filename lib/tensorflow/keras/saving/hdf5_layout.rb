# frozen_string_literal: true

require_relative "lookup3"

module TensorFlow
  module Keras
    module Saving
      # An HDF5 file as pieces to write in turn: Strings, and the tensors themselves. The hdf5-pure
      # crate, which reads these files, would write one only from several copies of every weight.
      #
      # It follows the HDF5 File Format Specification: a version 2 superblock and object headers,
      # groups that list their links, and contiguous little-endian datasets. Each thing comes before
      # the one that points to it.
      class Hdf5Layout
        SUPERBLOCK_BYTES = 48
        MAX_TEXT_BYTES = 4096
        NO_ADDRESS = (2**64) - 1
        MESSAGES = {
          dataspace: 1, link_info: 2, datatype: 3, fill_value: 5, link: 6, layout: 8,
          group_info: 10, attribute: 12
        }.freeze
        # Class and version, flags and size; then where the bits are, and for floats the exponent's
        # bias.
        DATATYPES = {
          float: [0x11, 0x20, 31, 0, 4, 0, 32, 23, 8, 0, 23, 127].pack("C4L<S<2C4L<"),
          double: [0x11, 0x20, 63, 0, 8, 0, 64, 52, 11, 0, 52, 1023].pack("C4L<S<2C4L<"),
          int64: [0x10, 0x08, 0, 0, 8, 0, 64].pack("C4L<S<2")
        }.freeze

        attr_reader :pieces

        # Takes a tensor for each path, such as "layers/dense/vars/0". As in Python, the model's
        # name is an attribute of the group "vars".
        def initialize(tensors, model_name = nil)
          @pieces = []
          @size = SUPERBLOCK_BYTES
          members = nested(tensors)
          members["vars"] = {**members["vars"].to_h, "name" => model_name} if model_name
          @pieces.unshift(superblock(add_group(members)))
        end

        private

        def nested(tensors)
          tensors.each_with_object({}) do |(path, tensor), root|
            *groups, name = path.split("/")
            groups.reduce(root) { |group, inner| group[inner] ||= {} }[name] = tensor
          end
        end

        # Returns its address.
        def append(piece, size = piece.bytesize)
          @pieces << piece
          @size += size
          @size - size
        end

        # A Hash among the members is a group, a tensor a dataset, and a String an attribute.
        def add_group(members)
          entries = members.map do |name, member|
            member.is_a?(String) ? attribute(name, member) : link(name, member)
          end
          link_info = message(:link_info, [0, 0, NO_ADDRESS, NO_ADDRESS].pack("C2Q<2"))
          add_header([link_info, message(:group_info, "\0\0"), *entries])
        end

        def link(name, member)
          address = member.is_a?(Hash) ? add_group(member) : add_dataset(member)
          # The flags choose a two-byte length, and UTF-8.
          message(:link, [1, 0x11, 1, name.bytesize, name, address].pack("C3S<a*Q<"))
        end

        # One string in UTF-8 that ends in a null byte, cut to what a message can hold.
        def attribute(name, text)
          text = text.byteslice(0, MAX_TEXT_BYTES).scrub("")
          datatype = [0x13, 0x10, 0, 0, text.bytesize + 1].pack("C4L<")
          scalar = [2, 0, 0, 0].pack("C4")
          head = [3, 0, name.bytesize + 1, datatype.bytesize, scalar.bytesize, 0].pack("C2S<3C")
          message(:attribute, [head, name, datatype, scalar, text].pack("a*Z*a*a*Z*"))
        end

        def add_dataset(tensor)
          datatype = DATATYPES.fetch(tensor.dtype) do
            raise UnimplementedError,
                  "a weights file holds float, double and int64, not #{tensor.dtype}"
          end
          shape = tensor.shape
          size = tensor.byte_size
          address = size.zero? ? NO_ADDRESS : append(tensor, size)
          dataspace = [2, shape.size, 0, shape.empty? ? 0 : 1, *shape].pack("C4Q<*")
          add_header([message(:dataspace, dataspace),
                      message(:datatype, datatype),
                      message(:fill_value, [3, 0x0a].pack("C2")),
                      message(:layout, [3, 1, address, size].pack("C2Q<2"))])
        end

        def message(kind, body) = [MESSAGES.fetch(kind), body.bytesize, 0, body].pack("CS<Ca*")

        # The flags choose a four-byte size.
        def add_header(messages)
          body = messages.join
          append(checksummed(["OHDR", 2, 2, body.bytesize, body].pack("a4C2L<a*")))
        end

        def superblock(root)
          checksummed(["\x89HDF\r\n\x1a\n", 2, 8, 8, 0, 0, NO_ADDRESS, @size, root].pack("a8C4Q<4"))
        end

        def checksummed(bytes) = bytes + [Lookup3.of(bytes)].pack("L<")
      end
    end
  end
end
