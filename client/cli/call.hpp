#pragma once

#include <deque>
#include <lull/lull.hpp>
#include <span>
#include <vector>

#include "client/cli/numbers.hpp"
#include "client/cli/operand.hpp"
#include "client/cli/outputs.hpp"

namespace lull::cli {

// A kernel's arguments, made from one operand for each of its parameters, and the data that they refer to.
class Call {
 public:
  Call(Client client, const Signature& signature, std::span<const Operand> operands);
  Call(const Call&) = delete;

  std::span<const Argument> arguments() const { return arguments_; }
  const Outputs& outputs() const { return outputs_; }

  // From now on the arguments are buffers, which spares repeated jobs their transfers.
  void move_to_device(const Queue& queue);
  // Brings back what `move_to_device` moved and the outputs need.
  void fetch_outputs(const Queue& queue) const;

 private:
  struct ArrayArgument {
    Memory on_host;
    Memory for_kernel;  // the same, or its copy on the device
    bool is_output;
  };

  Argument bind(const Operand& operand, const Parameter& parameter);
  Argument bind_struct(const Operand& operand, const Parameter& parameter);
  Argument bind_array(const Operand& operand, const Array& array);
  Array zeroed_array(const Operand& operand, const Parameter& parameter) const;

  Client client_;
  // Arguments point into these, and a deque never moves what it holds.
  std::deque<Value> values_;
  std::deque<Array> structs_;
  std::deque<ArrayArgument> arrays_;
  std::vector<Argument> arguments_;
  Outputs outputs_;
};

}  // namespace lull::cli
