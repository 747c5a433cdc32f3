#include "client/opencl/sampler.hpp"

#include "client/opencl/entry.hpp"

namespace lull::icd {
namespace {

cl_sampler make_sampler(Context& context, const remote::Sampler& value,
                        std::vector<cl_sampler_properties> properties) {
  context.require_images();
  if (value.normalized_coordinates > CL_TRUE)
    refuse(CL_INVALID_VALUE, "{} is no truth value", value.normalized_coordinates);
  if (value.addressing < CL_ADDRESS_NONE || value.addressing > CL_ADDRESS_MIRRORED_REPEAT)
    refuse(CL_INVALID_VALUE, "{:#x} is no addressing mode", value.addressing);
  if (value.filter != CL_FILTER_NEAREST && value.filter != CL_FILTER_LINEAR)
    refuse(CL_INVALID_VALUE, "{:#x} is no filter mode", value.filter);
  if (value.addressing >= CL_ADDRESS_REPEAT && !value.normalized_coordinates)
    refuse(CL_INVALID_VALUE, "only normalized coordinates can repeat");
  return make<Sampler>(context, value, std::move(properties))->retain();
}

cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                          cl_filter_mode filter) {
  return make_sampler(checked<Context>(context), {normalized, addressing, filter}, {});
}

cl_sampler create_with_properties(cl_context handle, const cl_sampler_properties* list) {
  Context& context = checked<Context>(handle);
  std::vector<cl_sampler_properties> properties = copy_properties(list);
  remote::Sampler sampler{CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST};
  for_each_property(properties, CL_INVALID_VALUE, [&](auto name, auto value) {
    if (name == CL_SAMPLER_NORMALIZED_COORDS)
      sampler.normalized_coordinates = value;
    else if (name == CL_SAMPLER_ADDRESSING_MODE)
      sampler.addressing = value;
    else if (name == CL_SAMPLER_FILTER_MODE)
      sampler.filter = value;
    else
      refuse(CL_INVALID_VALUE, "{:#x} is no sampler property", name);
  });
  return make_sampler(context, sampler, std::move(properties));
}

void get_sampler_info(cl_sampler handle, cl_sampler_info name, size_t room, void* to, size_t* size) {
  const Sampler& sampler = checked<Sampler>(handle);
  const Answer answer(room, to, size);
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:
      return answer.value<cl_uint>(sampler.references());
    case CL_SAMPLER_CONTEXT:
      return answer.value<cl_context>(&sampler.context());
    case CL_SAMPLER_NORMALIZED_COORDS:
      return answer.value<cl_bool>(sampler.value().normalized_coordinates);
    case CL_SAMPLER_ADDRESSING_MODE:
      return answer.value<cl_addressing_mode>(sampler.value().addressing);
    case CL_SAMPLER_FILTER_MODE:
      return answer.value<cl_filter_mode>(sampler.value().filter);
    case CL_SAMPLER_PROPERTIES:
      return answer.list(sampler.properties());
    default:
      refuse_query(name);
  }
}

}  // namespace

void add_sampler_calls(cl_icd_dispatch& table) {
  LULL_ENTRY(clCreateSampler, create_sampler);
  LULL_ENTRY(clCreateSamplerWithProperties, create_with_properties);
  LULL_ENTRY(clRetainSampler, retain_object<Sampler, cl_sampler>);
  LULL_ENTRY(clReleaseSampler, release_object<Sampler, cl_sampler>);
  LULL_ENTRY(clGetSamplerInfo, get_sampler_info);
}

}  // namespace lull::icd
