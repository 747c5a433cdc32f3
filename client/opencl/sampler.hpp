#pragma once

#include "client/opencl/context.hpp"

namespace lull::icd {

// Only a value, which travels with each launch.
class Sampler : public Object<Sampler, _cl_sampler, Kind::sampler, CL_INVALID_SAMPLER> {
 public:
  Sampler(Context& context, const remote::Sampler& value, std::vector<cl_sampler_properties> properties)
      : context_(&context), value_(value), properties_(std::move(properties)) {}

  Context& context() const { return *context_; }
  const remote::Sampler& value() const { return value_; }
  const std::vector<cl_sampler_properties>& properties() const { return properties_; }

 private:
  const Ref<Context> context_;
  const remote::Sampler value_;
  const std::vector<cl_sampler_properties> properties_;
};

}  // namespace lull::icd
