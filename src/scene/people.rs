//! Making each group's people, for a scene that is loaded or staged again.

use super::agent_group::AgentGroup;
use super::agent_type::AgentType;
use super::checks::at_key;
use super::description::SceneDescription;
use crate::base::error::invalid;
use crate::base::limits;
use crate::{Crowd, Result};
use glam::Vec3;
use std::sync::Arc;

/// This is everyone in a scene, before the simulated ones are given their places.
pub(super) struct People {
    pub crowds: Vec<Crowd>,
    pub agent_groups: Vec<Option<AgentGroup>>,
    /// Each of those whom a layout has placed has a position and a radius.
    pub obstacles: Vec<(Vec3, f32)>,
}

impl People {
    /// It makes the groups that are not `laid_out`. `earlier` may have their last crowds, whose work is used again.
    pub fn new(
        description: &SceneDescription,
        laid_out: Vec<Option<Crowd>>,
        agent_types: &[Arc<AgentType>],
        earlier: &[Crowd],
    ) -> Result<Self> {
        let mut all = Self { crowds: Vec::new(), agent_groups: Vec::new(), obstacles: Vec::new() };
        for (index, laid_out) in laid_out.into_iter().enumerate() {
            let (agents, crowd) = match laid_out {
                Some(crowd) => {
                    if let Some(agent_type) = agent_types.get(index) {
                        let instances = crowd.table.instances.iter();
                        all.obstacles
                            .extend(instances.map(|one| (one.position, agent_type.radius * one.scale)));
                    }
                    (None, crowd)
                }
                None => {
                    AgentGroup::new(description, index, Arc::clone(&agent_types[index]), earlier.get(index))
                        .map(|(agents, crowd)| (Some(agents), crowd))
                        .map_err(|error| invalid!("groups[{index}].{error}"))?
                }
            };
            all.agent_groups.push(agents);
            all.crowds.push(crowd);
            let count: usize = all.crowds.iter().map(Crowd::len).sum();
            at_key(format!("groups[{index}]"), limits::CHARACTERS.check(count))?;
        }
        Ok(all)
    }
}
